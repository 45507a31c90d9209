//go:build linux

package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/benchinput"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// piped is allocate with both tools between two pipes.
func (b *bench) piped(path, strategy string) contest {
	between := func(tool command) command {
		return append(command{"bash", "-o", "pipefail", "-c", `cat "$0" | "${@:2}" | cat > "$1"`, path, b.output(".piped.mir")}, tool...)
	}
	return contest{ours: between(b.command("--strategy", strategy)), peer: between(append(b.llc(strategy), "-x", "mir"))}
}

// overIR makes a series of each form, with its tiles between casts, as clang writes them.
func (b *bench) overIR(on func(path string) (contest, error)) (all []series) {
	for _, f := range b.chosenForms(irForms()) {
		all = append(all, series{f.name, b.sizes, func(size int) (contest, error) {
			path, err := b.irFile(fmt.Sprintf("%s-%d-casts", f.name, size), f.ir, size, emu.O2, benchinput.VectorCasts)
			if err != nil {
				return contest{}, err
			}
			c, err := on(path)
			c.size = fmt.Sprint("about ", size)
			return c, err
		}})
	}
	return all
}

func (b *bench) opt(pass, path string) command {
	return command{b.llvm.Opt, "-S", "-passes=" + pass, path, "-o", b.output(".opt.ll")}
}

func (b *bench) lower(path string) (contest, error) {
	return contest{ours: b.command("lower", path, "-o", b.output(".ll")), peer: b.opt("x86-lower-amx-type", path)}, nil
}

func (b *bench) rewrite(path string) (contest, error) {
	return contest{ours: b.command(path, "-o", b.output(".ll")), peer: b.opt("verify", path)}, nil
}

func (b *bench) checkIR(path string) (contest, error) {
	return contest{setup: b.command(path, "-o", b.output(".ll")), ours: b.command("check", path, b.output(".ll"))}, nil
}

// embed times a C program that reads a file and calls the library once.
func (b *bench) embed(path string) (contest, error) {
	root, err := filepath.Abs(b.library)
	host, lib := b.output(".host"), filepath.Join(root, "lib")
	return contest{
		setup: command{b.llvm.Clang, "-O2", "libtilecfg/testdata/host.c", "-o", host, "-I" + filepath.Join(root, "include"), "-L" + lib, "-Wl,-rpath," + lib, "-ltilecfg"},
		ours:  command{host, path, "1"},
		peer:  b.opt("verify", path),
	}, err
}

func (b *bench) scale() (all []series) {
	for _, f := range benchinput.ScaleForms {
		if !slices.Contains(b.forms, f.Name) {
			continue
		}
		all = append(all, series{f.Name, []int{f.Units / 10, f.Units}, func(units int) (contest, error) {
			path, err := b.written(fmt.Sprintf("%s-%d.ll", f.Name, units), func(w io.Writer) { f.Write(w, units, benchinput.Optimized) })
			if err != nil {
				return contest{}, err
			}
			c, err := b.rewrite(path)
			c.size, c.mayRefuse = fmt.Sprint(units, " ", f.Unit), true
			return c, err
		}})
	}
	return all
}

func (b *bench) compile() []series {
	return []series{{"2x2 GEMMs in C", b.kernels, func(kernels int) (contest, error) {
		path, err := b.cFile(kernels)
		return contest{
			size: fmt.Sprint(kernels),
			ours: b.command(slices.Concat([]string{"compile", path, "-o", b.output(".o"), "--clang", b.llvm.Clang, "--"}, emu.ClangFeatures)...),
			peer: slices.Concat(command{b.llvm.Clang, "-O2", "-fPIC", "-c", path, "-o", b.output(".clang.o")}, emu.ClangFeatures),
		}, err
	}}}
}

// wrap has a row for each of the ways in which it runs a job.
func (b *bench) wrap() (all []series) {
	for _, flags := range []string{"-O2", "-O2 -g", "-O2 -flto=thin"} {
		for _, input := range []struct {
			name               string
			inSource, inHeader int
		}{{"no tiles", 0, 0}, {"tiles in the source", 2, 0}, {"tiles in a header", 0, 2}} {
			all = append(all, series{"C++ " + flags + ", " + input.name, []int{input.inSource + input.inHeader}, func(kernels int) (contest, error) {
				path, err := b.written(fmt.Sprintf("library-%d.cpp", input.inSource), func(w io.Writer) { benchinput.WriteCXX(w, input.inSource) })
				clang := slices.Concat(command{b.llvm.Clang, "-std=c++20", "-c", path, "-o", b.output(".o")}, strings.Fields(flags), emu.ClangFeatures)
				if err == nil && input.inHeader > 0 {
					path, err = b.cFile(input.inHeader)
					clang = append(clang, "-include", path)
				}
				return contest{size: fmt.Sprint(kernels), ours: append(b.command("wrap"), clang...), peer: clang}, err
			}})
		}
	}
	return all
}
