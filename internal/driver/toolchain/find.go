package toolchain

import (
	"cmp"
	"context"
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

const installAdvice = "install LLVM 19 or later (on Debian or Ubuntu: apt-get install clang-22 llvm-22), or name the tools with --clang and --llc"

type tool struct {
	path    string
	version int // the major version; 0 if it is not known
}

type tools struct{ clang, llc tool }

// findTools returns the tools that are named, and for the others the best on PATH that match them.
// Only the llc of clang's own version is sure to understand its IR.
func findTools(ctx context.Context, clangName, llcName string, needClang bool) (tools, error) {
	llcs, err := candidates(ctx, "llc", llcName)
	if err != nil {
		return tools{}, err
	}
	if !needClang && clangName == "" {
		return tools{llc: llcs[0]}, nil
	}
	clangs, err := candidates(ctx, "clang", clangName)
	if err != nil {
		return tools{}, err
	}
	for _, llc := range llcs {
		for _, clang := range clangs {
			if clang.version == llc.version || clang.version == 0 || llc.version == 0 || clangName != "" && llcName != "" {
				return tools{clang, llc}, nil
			}
		}
	}
	return tools{}, fmt.Errorf("no clang and llc have the same version: %s is %d and %s is %d; %s",
		clangs[0].path, clangs[0].version, llcs[0].path, llcs[0].version, installAdvice)
}

// candidates returns the named tool, or else all usable versions on PATH, the best first.
func candidates(ctx context.Context, base, named string) ([]tool, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w; give the path of a program, or leave it out to search PATH", base, err)
		}
		return []tool{{path, versionOf(ctx, path)}}, nil
	}
	var found []tool
	problem := "there is no " + base + " on PATH"
	if path, err := exec.LookPath(base); err == nil {
		if version := versionOf(ctx, path); version >= oldestVersion {
			found = append(found, tool{path, version})
		} else {
			problem = fmt.Sprintf("%s is not from LLVM %d or later", path, oldestVersion)
		}
	}
	for version := oldestVersion; version <= newestVersion; version++ {
		if path, err := exec.LookPath(base + "-" + strconv.Itoa(version)); err == nil {
			found = append(found, tool{path, version})
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s; %s", problem, installAdvice)
	}
	slices.SortStableFunc(found, func(a, b tool) int { return cmp.Compare(rank(a.version), rank(b.version)) })
	return found, nil
}

// rank puts the tested version first, then older ones, and last those whose MIR may have changed.
func rank(version int) int {
	if version > testedVersion {
		return version
	}
	return testedVersion - version
}

// versionOf runs the tool only if its real path does not tell.
func versionOf(ctx context.Context, path string) int {
	resolved, _ := filepath.EvalSymlinks(path)
	match := regexp.MustCompile(`/(?:(?:clang|llc)-(\d+)|llvm-(\d+)/bin/[^/]+)$`).FindStringSubmatch(filepath.ToSlash(resolved))
	if match == nil {
		banner, _ := exec.CommandContext(ctx, path, "--version").Output()
		match = regexp.MustCompile(`(?:clang|LLVM) version (\d+)`).FindStringSubmatch(string(banner))
	}
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(strings.Join(match[1:], ""))
	return version
}
