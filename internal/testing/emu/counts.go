package emu

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Counts are numbers of executed AMX instructions.
type Counts struct{ Configs, Releases, Loads, Stores, Zeros, Dots int }

// Cycles returns modelled cycles: each instruction at a fixed cost, and all other code for free. It is not a timing.
// The costs are the yardstick for the allocator, so they are not taken from its own replaceable table.
func (c Counts) Cycles() int {
	return 204*c.Configs + 13*c.Releases + 8*c.Loads + 16*c.Stores + c.Zeros + 16*c.Dots
}

// Moves returns the number of tile loads and stores.
func (c Counts) Moves() int { return c.Loads + c.Stores }

func (c *Counts) add(d Counts) {
	*c = Counts{c.Configs + d.Configs, c.Releases + d.Releases, c.Loads + d.Loads, c.Stores + d.Stores, c.Zeros + d.Zeros, c.Dots + d.Dots}
}

// Estimates reads a folder's baseline.tsv. For each kernel's file name it returns the model-written estimate of
// the modelled cycles of an expert's allocation.
func Estimates(dir string) (map[string]int, error) {
	path := filepath.Join(dir, "baseline.tsv")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	const heading = "expert_cycles_estimate"
	if len(rows) == 0 || !slices.Contains(rows[0], heading) {
		return nil, fmt.Errorf("%s: no column %s", path, heading)
	}
	column, estimates := slices.Index(rows[0], heading), map[string]int{}
	for _, row := range rows[1:] {
		if estimates[row[0]], err = strconv.Atoi(row[column]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return estimates, nil
}

// Files returns the paths of the kernels in a folder that can be run: its .c and .ll files, less those named *.compile.ll.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if ext := filepath.Ext(name); ext == ".c" || ext == ".ll" && !strings.HasSuffix(name, ".compile.ll") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}
