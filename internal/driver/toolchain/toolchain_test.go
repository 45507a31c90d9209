package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/driver/input"
)

// The scripts of cmd/tilecfg test this package with the real tools.

func TestChooseTools(t *testing.T) {
	for _, c := range []struct {
		name, installed, llcFlag, clangFlags string
		want                                 string // the tools, or part of the error
	}{
		{"the newest clang", "clang-19 clang-21 llc-22", "", "", "clang-21 ."},
		{"the tested version before newer ones", "clang-22 clang-23", "", "", "clang-22 ."},
		{"a plain name by its banner", "clang clang-19", "", "", "clang ."},
		{"the clang of the named llc", "clang-19 llc-19 clang-22 llc-22", "llc-19", "-DN=1 -I . -march=x -g", "clang-19 llc-19"},
		{"a flag that llc would miss", "clang-19 llc-19 clang-22", "llc-19", "-mcmodel=large", "clang-19 ."},
		{"no pair", "clang-19 llc-22", "llc-22", "", "no clang of the same version"},
		{"too old", "clang-18 llc-18", "", "", "apt-get install"},
		{"a wrong name", "clang-22 llc-22", "llc-99", "", "--llc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			t.Setenv("PATH", folder)
			for name := range strings.FieldsSeq(c.installed) {
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\necho LLVM version 20.1.0\n"), 0o700))
			}
			options := Options{LLC: c.llcFlag, ClangFlags: strings.Fields(c.clangFlags), Diagnostics: t.Output()}
			found, err := (&compilation{Options: options, file: new(input.File)}).chooseTools()
			if err != nil {
				assert.ErrorContains(t, err, c.want)
				return
			}
			assert.Equal(t, c.want, filepath.Base(found.clang.path)+" "+filepath.Base(found.llc.path))
		})
	}
}

func TestParsePlan(t *testing.T) {
	plan := parsePlan(`clang version 22.1.8
Target: x86_64-pc-linux-gnu
clang: warning: argument unused during compilation: '-Lx'
 (in-process)
 "clang" "-cc1" "a\$\"b\\" "" "two
lines" "-dwarf-debug-flags" "clang -### -g"
 "ld" "-o" "x"
`)
	assert.Equal(t, Plan{
		Jobs:     []Job{{"clang", "-cc1", `a$"b\`, "", "two\nlines", "-dwarf-debug-flags", "clang -g"}, {"ld", "-o", "x"}},
		Messages: "clang: warning: argument unused during compilation: '-Lx'\n",
	}, plan)
}

func TestPrerequisites(t *testing.T) {
	assert.Equal(t, []string{"k.c", "a $#.h", "/usr/b.h"}, prerequisites("x: k.c a\\ $$\\#.h \\\n  /usr/b.h\n"))
}
