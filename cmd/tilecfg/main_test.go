package main

import (
	"errors"
	"net/url"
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
			"status": status, "browse": browse, "invisible": invisible, "interrupt": interruptAt,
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

// browse is "browse PAGE SCRIPT": it runs a script at the end of a page in Chromium, and prints the document.
func browse(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.MkAbs("browsed.html")
	ts.Check(os.WriteFile(page, []byte(ts.ReadFile(args[0])+"<script>"+ts.ReadFile(args[1])+"</script>"), 0o666))
	// Chromium's socket needs a shorter path than the script's own temporary directory has.
	profile, err := os.MkdirTemp("", "chromium")
	ts.Check(err)
	defer os.RemoveAll(profile)
	ts.Setenv("TMPDIR", profile)
	ts.Setenv("HOME", profile)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--window-size=1200,600", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	ts.Check(ts.Exec("chromium", append(flags, (&url.URL{Scheme: "file", Path: page}).String())...))
}
