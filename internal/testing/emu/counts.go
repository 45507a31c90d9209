package emu

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Counts are numbers of executed AMX instructions, and how long they take on the emulator's clock.
type Counts struct {
	Configs, Releases, Loads, Stores, Zeros, Dots, ConfigReads int
	// Timed and TimedUnrenamed are modelled cycles on a scoreboard in which loads, stores and dot products
	// overlap, if tile registers are renamed and if they are not.
	Timed, TimedUnrenamed int
}

// Cycles returns modelled cycles: each instruction at a fixed cost, and all other code for free. It is not a timing.
// The costs are the yardstick for the allocator, so they are not taken from its own replaceable table.
func (c Counts) Cycles() int {
	return 204*c.Configs + 13*c.Releases + 8*c.Loads + 16*c.Stores + c.Zeros + c.Bound() + 20*c.ConfigReads
}

// Bound returns the cycles for which the matrix pipe is busy. Neither clock can be below it.
func (c Counts) Bound() int { return 16 * c.Dots }

// Moves returns the number of tile loads and stores.
func (c Counts) Moves() int { return c.Loads + c.Stores }

func (c *Counts) add(d Counts) {
	*c = Counts{
		c.Configs + d.Configs, c.Releases + d.Releases, c.Loads + d.Loads, c.Stores + d.Stores, c.Zeros + d.Zeros, c.Dots + d.Dots,
		c.ConfigReads + d.ConfigReads, c.Timed + d.Timed, c.TimedUnrenamed + d.TimedUnrenamed,
	}
}

// GeometricMean returns that of the ratios above zero, and NaN if there is none.
func GeometricMean(ratios []float64) float64 {
	var logs, count float64
	for _, ratio := range ratios {
		if ratio > 0 {
			logs, count = logs+math.Log(ratio), count+1
		}
	}
	return math.Exp(logs / count)
}

// Estimates reads a folder's baseline.tsv. For each kernel's file name it returns the model-written estimate of
// the modelled cycles of an expert's allocation. A folder without that file has no estimates.
func Estimates(dir string) (map[string]int, error) {
	path := filepath.Join(dir, "baseline.tsv")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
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

// Files returns the paths of the kernels in a folder that can be run: its C, C++ and IR files with an ARGS line.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !isForClang(path) && filepath.Ext(path) != ".ll" {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if directive.Match(text) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
