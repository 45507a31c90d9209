package toolchain

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The LLVM versions to look for.
const (
	oldestVersion = 19
	testedVersion = 22
	newestVersion = 30
)

type tool struct {
	path    string
	version int // the major version; 0 if it is not known
}

// named returns the tool that the user has given with the flag --base.
func named(base, name string) (tool, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return tool{}, fmt.Errorf("--%s: %w; give the path of a program, or leave it out to search PATH", base, err)
	}
	return tool{path, versionOf(path)}, nil
}

// find returns the best tool on PATH. For bitcode of some version, that is the oldest that can read it.
func find(base string, bitcodeVersion int) (tool, error) {
	found := installed(base)
	if bitcodeVersion != 0 {
		found = slices.DeleteFunc(found, func(t tool) bool { return t.version < bitcodeVersion })
		slices.SortStableFunc(found, func(a, b tool) int { return cmp.Compare(a.version, b.version) })
	}
	if len(found) == 0 {
		return tool{}, fmt.Errorf("there is no %s of LLVM %d or later on PATH; %s", base, max(oldestVersion, bitcodeVersion), installAdvice(max(testedVersion, bitcodeVersion)))
	}
	return found[0], nil
}

// ofVersion returns the tool that belongs with another: the one beside it, or else one of its version on PATH.
func ofVersion(base string, other tool) (tool, error) {
	resolved, _ := filepath.EvalSymlinks(other.path)
	beside, err := exec.LookPath(filepath.Join(filepath.Dir(resolved), base))
	if err == nil && versionOf(beside) == other.version {
		return tool{beside, other.version}, nil
	}
	for _, t := range installed(base) {
		if t.version == other.version {
			return t, nil
		}
	}
	return tool{}, fmt.Errorf("there is no %s of the same version as %s; name one with --%[1]s, or %[3]s", base, other.path, installAdvice(other.version))
}

func installAdvice(version int) string {
	return fmt.Sprintf("install it (on Debian or Ubuntu: apt-get install clang-%d llvm-%[1]d)", version)
}

// installed returns all usable versions of a tool on PATH, the best first.
func installed(base string) (found []tool) {
	path, err := exec.LookPath(base)
	if err == nil {
		found = slices.DeleteFunc([]tool{{path, versionOf(path)}}, func(t tool) bool { return t.version < oldestVersion })
	}
	for version := oldestVersion; version <= newestVersion; version++ {
		path, err := exec.LookPath(base + "-" + strconv.Itoa(version))
		if err == nil {
			found = append(found, tool{path, version})
		}
	}
	slices.SortStableFunc(found, func(a, b tool) int { return cmp.Compare(rank(a.version), rank(b.version)) })
	return found
}

// rank puts the tested version first, then older ones, and last those whose IR may have changed.
func rank(version int) int {
	if version > testedVersion {
		return version
	}
	return testedVersion - version
}

// versionOf runs the tool only if its real path does not tell.
func versionOf(path string) int {
	resolved, _ := filepath.EvalSymlinks(path)
	match := regexp.MustCompile(`/(?:(?:clang|llc)-(\d+)|llvm-(\d+)/bin/[^/]+)$`).FindStringSubmatch(filepath.ToSlash(resolved))
	if match == nil {
		var banner strings.Builder
		cmd := exec.Command(path, "--version")
		cmd.Stdout = &banner
		_ = Run(cmd) // a tool that fails has no known version
		match = regexp.MustCompile(`(?:clang|LLVM) version (\d+)`).FindStringSubmatch(banner.String())
	}
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(strings.Join(match[1:], ""))
	return version
}
