//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/testing/benchinput"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
)

type table struct {
	name, title string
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
	size  string
	setup []string // tilecfg's arguments for a run that is not timed
	args  []string // tilecfg's
	peer  command
}

func (b *bench) tables() []table {
	return []table{
		{"allocate", "Allocating llc's MIR", "llc", b.overMIR(irForms(), b.strategies, b.allocate)},
		{"small", "One small kernel", "llc", b.small()},
		{"strain", "Inputs that strain an allocator", "", b.overMIR(mirForms(), b.strategies, b.allocate)},
		{"check", "tilecfg check", "", b.overMIR(allForms(), []string{"global"}, b.check)},
		{"explain", "tilecfg explain", "", b.overMIR(allForms(), []string{"global"}, explain)},
		{"lower", "tilecfg lower", "opt", b.lower()},
		{"compile", "tilecfg compile", "clang", b.compile()},
	}
}

// Each strategy is timed at the cut where llc's allocator of the same kind starts.
var levels = map[string]emu.Level{"fast": emu.O0, "global": emu.O2}

func (b *bench) output(extension string) string { return filepath.Join(b.dir, "output"+extension) }

func (b *bench) allocate(path, strategy string) contest {
	level := levels[strategy]
	llc := command{b.llvm.LLC, string(level), level.StartFlag(), path, "-o", b.output(".llc.mir")}
	switch {
	case level == emu.O2:
		llc = append(llc, "-stop-after=virtregrewriter", "-enable-misched=false")
	case b.llvm.Version < 22:
		llc = append(llc, "-stop-after=fasttileconfig")
	default:
		llc = append(llc, "-stop-after=x86-fast-tile-config")
	}
	return contest{args: []string{path, "-o", b.output(".mir"), "--strategy", strategy}, peer: llc}
}

func (b *bench) check(path, strategy string) contest {
	return contest{setup: b.allocate(path, strategy).args, args: []string{"check", path, b.output(".mir")}}
}

func explain(path, _ string) contest { return contest{args: []string{"explain", path}} }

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

func (b *bench) lower() (all []series) {
	for _, f := range b.chosenForms(irForms()) {
		all = append(all, series{f.name, b.sizes, func(size int) (contest, error) {
			path, err := b.irFile(fmt.Sprintf("%s-%d-casts", f.name, size), f.ir, size, emu.O2, benchinput.VectorCasts)
			return contest{
				size: fmt.Sprint("about ", size),
				args: []string{"lower", path, "-o", b.output(".ll")},
				peer: command{b.llvm.Opt, "-passes=x86-lower-amx-type", "-S", path, "-o", b.output(".opt.ll")},
			}, err
		}})
	}
	return all
}

func (b *bench) compile() []series {
	sizes := append([]int{benchinput.InstructionsPerCKernel}, b.sizes...)
	return []series{{"2x2 GEMMs in C", sizes, func(size int) (contest, error) {
		path, err := b.cFile(max(1, size/benchinput.InstructionsPerCKernel))
		tools := []string{"--clang", b.llvm.Clang, "--llc", b.llvm.LLC, "--"}
		return contest{
			size: fmt.Sprint("about ", size),
			args: slices.Concat([]string{"compile", path, "-o", b.output(".o")}, tools, emu.ClangFeatures),
			peer: slices.Concat(command{b.llvm.Clang, "-O2", "-c", path, "-o", b.output(".clang.o")}, emu.ClangFeatures),
		}, err
	}}}
}

// peerMemoryLimit ends a series for LLVM's tool: its memory can grow with the square of the size.
const peerMemoryLimit = 1e9

func (b *bench) print(t table) error {
	if len(t.series) == 0 {
		return nil
	}
	withPeer := b.peers && t.peer != ""
	columns := []string{"input", "instructions", "tilecfg", "growth"}
	if withPeer {
		columns = append(columns, t.peer, t.peer+" / tilecfg")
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
			cells := []string{s.label, c.size, ours.String(), ours.relativeTo(previous), peer.String(), peer.relativeTo(ours)}
			mdtable.Row(os.Stdout, cells[:len(columns)]...)
			previous, peerCopes = ours, peer.finished() && peer.memory < peerMemoryLimit
		}
	}
	return nil
}

// hold returns the usage of tilecfg and of its peer.
func (b *bench) hold(c contest) ([]usage, error) {
	if b.tilecfg == "" {
		return b.race(nil, c.peer)
	}
	if c.setup != nil {
		if err := append(command{b.tilecfg}, c.setup...).run(); err != nil {
			return nil, err
		}
	}
	return b.race(append(command{b.tilecfg}, c.args...), c.peer)
}
