package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tilecfg": main}) }

// TestScripts runs testdata/*.txtar. They find the repository at $ROOT, and the shipped samples under $MIR and $KERNELS.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	samples := filepath.Join(root, "testdata")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("MIR", filepath.Join(samples, "mir"))
			env.Setenv("KERNELS", filepath.Join(samples, "kernels"))
			return nil
		},
		Condition: have,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "invisible": invisible, "interrupt": interruptAt,
			"use-llvm": useLLVM, "use-go": useGo, "clone": clone, "follow": follow,
		},
	})
}

// have makes any program a condition, as in "[!llc-22] skip". With TILECFG_REQUIRE_LLVM=1 a missing one is a failure.
func have(program string) (bool, error) {
	_, err := exec.LookPath(program)
	if os.Getenv("TILECFG_REQUIRE_LLVM") == "1" {
		return err == nil, err
	}
	return err == nil, nil
}

// status is "status N PROGRAM ARGS...": the program must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}
