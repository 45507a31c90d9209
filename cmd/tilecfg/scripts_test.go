package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// useLLVM is "use-llvm VERSION": that LLVM's tools get their plain names.
func useLLVM(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("llvm-config-"+args[0], "--bindir"))
	ts.Setenv("PATH", strings.TrimSpace(ts.ReadFile("stdout"))+string(os.PathListSeparator)+ts.Getenv("PATH"))
}

// useGo is "use-go": the go command gets the test's caches.
func useGo(ts *testscript.TestScript, _ bool, _ []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	ts.Check(err)
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		ts.Setenv(names[i], value)
	}
}

// clone is "clone": the directory looks like the repository, without what has been built there.
func clone(ts *testscript.TestScript, _ bool, _ []string) {
	entries, err := os.ReadDir(ts.Getenv("ROOT"))
	ts.Check(err)
	for _, entry := range entries {
		if !slices.Contains([]string{".git", "tilecfg", "build", "_build"}, entry.Name()) {
			ts.Check(os.Symlink(filepath.Join(ts.Getenv("ROOT"), entry.Name()), ts.MkAbs(entry.Name())))
		}
	}
}

// follow is "follow PAGE HEADING": it runs the shell commands under a heading of a page in docs.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	_, section, _ := strings.Cut(ts.ReadFile(filepath.Join(ts.Getenv("ROOT"), "docs", args[0])), "\n## "+args[1]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var commands string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		commands += block[1]
	}
	if commands == "" {
		ts.Fatalf("%s has no commands under %q", args[0], args[1])
	}
	ts.Check(ts.Exec("bash", "-e", "-o", "pipefail", "-c", commands))
}

// invisible is "invisible LINE": a shell line in a copy of src must leave the same files, messages and
// exit status whether $WRAP is empty or "tilecfg wrap".
func invisible(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs("run")
	var outcomes [2]map[string]string
	for i, prefix := range []string{"", "tilecfg wrap"} {
		ts.Check(os.RemoveAll(dir))
		ts.Check(os.CopyFS(dir, os.DirFS(ts.MkAbs("src"))))
		ts.Setenv("WRAP", prefix)
		ts.Check(ts.Exec("bash", "-c", "cd run; export TMPDIR=$PWD; { "+args[0]+"; } >stdout 2>stderr; echo $? >status"))
		outcomes[i] = make(map[string]string)
		ts.Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				outcomes[i][path] = ts.ReadFile(path)
			} else {
				outcomes[i][path] = ""
			}
			return err
		}))
	}
	plain, wrapped := outcomes[0], outcomes[1]
	if len(plain) != len(wrapped) {
		ts.Fatalf("the files are %q, and wrapped %q", slices.Sorted(maps.Keys(plain)), slices.Sorted(maps.Keys(wrapped)))
	}
	for path, text := range plain {
		if wrapped[path] != text {
			ts.Fatalf("%s is %.1000q, and wrapped %.1000q", path, text, wrapped[path])
		}
	}
}

// interruptAt is "interrupt SIGNAL GLOB ARGS...": once a file matches, tilecfg ARGS gets a signal, and must die of it.
func interruptAt(ts *testscript.TestScript, _ bool, args []string) {
	number, err := strconv.Atoi(args[0])
	ts.Check(err)
	cmd := exec.Command("tilecfg", args[2:]...)
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), ts.Stderr()
	cmd.Env = []string{"PATH=" + ts.Getenv("PATH"), "TMPDIR=" + ts.Getenv("TMPDIR")}
	ts.Check(cmd.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if found, _ := filepath.Glob(ts.MkAbs(args[1])); found != nil {
			break
		}
	}
	ts.Check(cmd.Process.Signal(syscall.Signal(number)))
	err = cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.Signal(number) {
		ts.Fatalf("want death by signal %d, got %v", number, err)
	}
}
