//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
)

type table struct {
	name, title string
	unit        string // what sizes count
	peer        string // the tool beside tilecfg, if any
	series      []series
}

// series is one input at growing sizes.
type series struct {
	label   string
	sizes   []int
	prepare func(size int) (contest, error)
}

// contest is one row of a table.
type contest struct {
	size       string
	setup      command // a run that is not timed
	ours, peer command
	mayRefuse  bool // the input may be past a stated limit
}

func (b *bench) tables() []table {
	const instructions = "instructions"
	return []table{
		{"allocate", "Allocating llc's MIR", instructions, "llc", b.overMIR(irForms(), b.strategies, b.allocate)},
		{"pipes", "Allocating llc's MIR between pipes", instructions, "llc", b.overMIR(irForms(), b.strategies, b.piped)},
		{"small", "One small kernel", instructions, "llc", b.small()},
		{"strain", "Inputs that strain an allocator", instructions, "", b.overMIR(mirForms(), b.strategies, b.allocate)},
		{"check", "tilecfg check on MIR", instructions, "", b.overMIR(allForms(), []string{"global"}, b.check)},
		{"explain", "tilecfg explain on MIR", instructions, "", b.overMIR(allForms(), []string{"global"}, b.explain)},
		{"ir", "LLVM IR in and out, beside opt -S -passes=verify", instructions, "opt", b.overIR(b.rewrite)},
		{"check-ir", "tilecfg check on LLVM IR", instructions, "", b.overIR(b.checkIR)},
		{"library", "The C library, beside opt -S -passes=verify", instructions, "opt", b.overIR(b.embed)},
		{"scale", "LLVM IR far above real use", "size", "", b.scale()},
		{"lower", "tilecfg lower", instructions, "opt", b.overIR(b.lower)},
		{"compile", "tilecfg compile", "kernels", "clang", b.compile()},
		{"wrap", "tilecfg wrap", "kernels", "clang", b.wrap()},
	}
}

// Each strategy is timed at the cut where llc's allocator of the same kind starts.
var levels = map[string]emu.Level{"fast": emu.O0, "global": emu.O2}

func (b *bench) output(extension string) string { return filepath.Join(b.dir, "output"+extension) }

func (b *bench) command(args ...string) command { return append(command{b.tilecfg}, args...) }

// llc returns the run of llc that does what a strategy does.
func (b *bench) llc(strategy string) command {
	level := levels[strategy]
	llc := command{b.llvm.LLC, string(level), level.StartFlag()}
	switch {
	case level == emu.O2:
		return append(llc, "-stop-after=virtregrewriter", "-enable-misched=false")
	case b.llvm.Version < 22:
		return append(llc, "-stop-after=fasttileconfig")
	}
	return append(llc, "-stop-after=x86-fast-tile-config")
}

func (b *bench) allocate(path, strategy string) contest {
	return contest{
		ours: b.command(path, "-o", b.output(".mir"), "--strategy", strategy),
		peer: append(b.llc(strategy), path, "-o", b.output(".llc.mir")),
	}
}

func (b *bench) check(path, strategy string) contest {
	return contest{setup: b.allocate(path, strategy).ours, ours: b.command("check", path, b.output(".mir"))}
}

func (b *bench) explain(path, _ string) contest { return contest{ours: b.command("explain", path)} }

func (b *bench) overMIR(forms []form, strategies []string, on func(path, strategy string) contest) (all []series) {
	for _, f := range b.chosenForms(forms) {
		for _, strategy := range strategies {
			all = append(all, mirSeries(f.name, strategy, b.sizes, on, func(size int) (string, error) {
				return b.mirFile(f, size, levels[strategy])
			}))
		}
	}
	return all
}

func (b *bench) small() (all []series) {
	for _, strategy := range b.strategies {
		all = append(all, mirSeries("2x2 GEMM", strategy, []int{1}, b.allocate, func(int) (string, error) {
			return b.smallKernel(levels[strategy])
		}))
	}
	return all
}

func mirSeries(name, strategy string, sizes []int, on func(path, strategy string) contest, file func(size int) (string, error)) series {
	return series{name + ", " + strategy, sizes, func(size int) (contest, error) {
		path, err := file(size)
		if err != nil {
			return contest{}, err
		}
		count, err := countInstructions(path)
		c := on(path, strategy)
		c.size = strconv.Itoa(count)
		return c, err
	}}
}

// addsToPeer is the peer that tilecfg runs, and does not replace.
const addsToPeer = "clang"

// peerMemoryLimit ends a series for LLVM's tool: its memory can grow with the square of the size.
const peerMemoryLimit = 1e9

func (b *bench) print(t table) error {
	if len(t.series) == 0 {
		return nil
	}
	withPeer := b.peers && t.peer != ""
	columns := []string{"input", t.unit, "tilecfg", "growth"}
	if withPeer {
		ratio := t.peer + " / tilecfg"
		if t.peer == addsToPeer {
			ratio = "tilecfg / " + t.peer
		}
		columns = append(columns, t.peer, ratio)
	}
	mdtable.Start(os.Stdout, t.title, columns...)
	for _, s := range t.series {
		var previous usage
		peerCopes := withPeer
		for _, size := range s.sizes {
			c, err := s.prepare(size)
			if errors.Is(err, errTooSlow) {
				mdtable.Row(os.Stdout, []string{s.label, fmt.Sprint("about ", size), err.Error(), "-", "-", "-"}[:len(columns)]...)
				break
			}
			if err != nil {
				return err
			}
			if !peerCopes {
				c.peer = nil
			}
			used, err := b.hold(c)
			if err != nil {
				return err
			}
			ours, peer := used[0], used[1]
			ratio := peer.relativeTo(ours)
			if t.peer == addsToPeer {
				ratio = ours.relativeTo(peer)
			}
			cells := []string{s.label, c.size, ours.String(), ours.relativeTo(previous), peer.String(), ratio}
			mdtable.Row(os.Stdout, cells[:len(columns)]...)
			previous, peerCopes = ours, peer.finished() && peer.memory < peerMemoryLimit
		}
	}
	return nil
}

// hold returns the usage of tilecfg and of its peer.
func (b *bench) hold(c contest) ([]usage, error) {
	if b.tilecfg == "" {
		return b.race(false, nil, c.peer)
	}
	if c.setup != nil {
		if err := c.setup.run(); err != nil {
			return nil, err
		}
	}
	return b.race(c.mayRefuse, c.ours, c.peer)
}
