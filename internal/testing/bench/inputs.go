//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/benchinput"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// form is a kind of input: exactly one of ir and mir is set.
type form struct {
	name, description string
	ir                *benchinput.IRForm
	mir               *benchinput.MIRForm
}

func irForms() (forms []form) {
	for _, f := range benchinput.IRForms {
		forms = append(forms, form{f.Name, f.Description, &f, nil})
	}
	return forms
}

func mirForms() (forms []form) {
	for _, f := range benchinput.MIRForms {
		forms = append(forms, form{f.Name, f.Description, nil, &f})
	}
	return forms
}

func scaleForms() (forms []form) {
	for _, f := range benchinput.ScaleForms {
		forms = append(forms, form{f.Name, f.Description, &f.IRForm, nil})
	}
	return forms
}

// allForms are those that come as MIR.
func allForms() []form { return append(irForms(), mirForms()...) }

func formNames() (names []string) {
	for _, f := range append(allForms(), scaleForms()...) {
		names = append(names, f.name)
	}
	return names
}

func (b *bench) chosenForms(forms []form) []form {
	return slices.DeleteFunc(forms, func(f form) bool { return !slices.Contains(b.forms, f.name) })
}

// cached returns the path of an input, and has create make it if it is not there yet.
func (b *bench) cached(name string, create func(path string) error) (string, error) {
	path := filepath.Join(b.dir, name)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	log.Print("generating ", path)
	unfinished := path + ".part"
	if err := create(unfinished); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}

func (b *bench) written(name string, write func(io.Writer)) (string, error) {
	return b.cached(name, func(path string) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		buffered := bufio.NewWriter(file)
		write(buffered)
		return errors.Join(buffered.Flush(), file.Close())
	})
}

var styles = map[emu.Level]benchinput.IRStyle{emu.O0: benchinput.OptNone, emu.O2: benchinput.Optimized}

// units returns how many units of a form make so many machine instructions, going by a small sample.
func (b *bench) units(f *benchinput.IRForm, size int, level emu.Level) (int, error) {
	const sampleUnits = 50
	var sample strings.Builder
	f.Write(&sample, sampleUnits, styles[level])
	mir, err := b.llvm.ToCut(sample.String(), level)
	if err != nil {
		return 0, err
	}
	count, err := benchinput.CountInstructions(strings.NewReader(mir))
	return max(1, size*sampleUnits/count), err
}

// irFile returns a module that comes to a size at a level's cut.
func (b *bench) irFile(name string, f *benchinput.IRForm, size int, level emu.Level, style benchinput.IRStyle) (string, error) {
	units, err := b.units(f, size, level)
	if err != nil {
		return "", err
	}
	return b.written(name+".ll", func(w io.Writer) { f.Write(w, units, style) })
}

func (b *bench) mirFile(f form, size int, level emu.Level) (string, error) {
	if f.mir != nil {
		return b.written(fmt.Sprintf("%s-%d.mir", f.name, size), func(w io.Writer) { f.mir.Write(w, size) })
	}
	name := fmt.Sprintf("%s-%d%s", f.name, size, level)
	return b.cached(name+".mir", func(path string) error {
		ir, err := b.irFile(name, f.ir, size, level, styles[level])
		if err != nil {
			return err
		}
		return command{b.llvm.LLC, string(level), level.StopFlag(), ir, "-o", path}.run()
	})
}

func (b *bench) cFile(kernels int) (string, error) {
	return b.written(fmt.Sprintf("gemm-%d.c", kernels), func(w io.Writer) { benchinput.WriteC(w, kernels) })
}

// smallKernel returns the MIR of one 2x2 matrix product in C.
func (b *bench) smallKernel(level emu.Level) (string, error) {
	return b.cached(fmt.Sprintf("gemm%s.mir", level), func(path string) error {
		source, err := b.cFile(1)
		if err != nil {
			return err
		}
		ir, err := b.llvm.IR(source, string(level))
		if err != nil {
			return err
		}
		_, err = emu.Pipe(ir, b.llvm.LLC, string(level), level.StopFlag(), "-o", path)
		return err
	})
}

func countInstructions(path string) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return benchinput.CountInstructions(file)
}
