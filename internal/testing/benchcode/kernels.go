package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
)

// In these kernels llc's lowering of casts adds tile moves that no allocator can take back.
var spoiledByLowering = []string{"brgemm_beta.c", "conv3x3.c", "pipelined.c"}

// beyondReach lists the reports that llc has broken before or after the cut, with the columns that get around that.
var beyondReach = map[string][]string{
	"cast-before-its-shape.ll":        {"compile"},
	"vector-cast-to-narrower-tile.ll": {"compile"},
	"tiles-in-landing-pad.ll":         nil,
}

type row struct {
	name     string
	source   emu.Counts
	estimate int // 0 for none
	results  []emu.Result
}

// printKernels prints the table of a folder or of one file.
func (b *bench) printKernels(path string) error {
	dir, files := filepath.Dir(path), []string{path}
	if filepath.Ext(path) != ".c" && filepath.Ext(path) != ".ll" {
		var err error
		if files, err = emu.Files(path); err != nil {
			return err
		}
		dir = path
	}
	estimates, err := emu.Estimates(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !b.only.MatchString(filepath.Base(file)) })
	if len(files) == 0 {
		return nil
	}
	rows := make([]row, len(files))
	if err := inParallel(len(files), func(i int) (err error) {
		rows[i], err = b.measureKernel(files[i])
		rows[i].estimate = estimates[rows[i].name]
		return err
	}); err != nil {
		return err
	}
	b.printRows(filepath.Base(path), rows, len(estimates) > 0)
	return b.failures(rows)
}

func (b *bench) measureKernel(path string) (row, error) {
	module, err := b.llvm.Load(path, b.cflags...)
	if err != nil {
		return row{}, fmt.Errorf("%s: %w", path, err)
	}
	r := row{name: filepath.Base(path), source: module.Kernels[0].Source}
	for _, column := range b.columns {
		results, err := b.measure(r.name, module, column)
		if err != nil {
			return row{}, err
		}
		r.results = append(r.results, results[0])
	}
	return r, nil
}

func (b *bench) printRows(title string, rows []row, withEstimates bool) {
	// line has a cell for each column, after the name, the source and perhaps the estimate.
	line := func(name, source, estimate string, cell func(column int) string) []string {
		cells := []string{name, source}
		if withEstimates {
			cells = append(cells, estimate)
		}
		for column := range b.columns {
			cells = append(cells, cell(column))
		}
		return cells
	}
	mdtable.Start(os.Stdout, title, line("kernel", "source", "expert estimate", func(c int) string { return b.columns[c].heading })...)
	for _, r := range rows {
		mdtable.Row(os.Stdout, line(r.name, strconv.Itoa(r.source.Cycles()), strconv.Itoa(r.estimate), func(c int) string {
			return cell(r.results[c], r.source)
		})...)
	}
	mdtable.Row(os.Stdout, line("right", "", "", func(c int) string { return fmt.Sprintf("%d of %d", len(right(rows, c)), len(rows)) })...)
	mean := func(title string, base func(row) int) {
		mdtable.Row(os.Stdout, line(title, "", "", func(c int) string { return geometricMean(right(rows, c), c, base) })...)
	}
	mean("geometric mean of the right ones, over source", func(r row) int { return r.source.Cycles() })
	if withEstimates {
		mean("over the estimate", func(r row) int { return r.estimate })
		mean("the same without brgemm_beta, conv3x3 and pipelined", func(r row) int {
			if slices.Contains(spoiledByLowering, r.name) {
				return 0
			}
			return r.estimate
		})
	}
}

func right(rows []row, column int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.results[column].Err != nil })
}

// geometricMean is of a column's cycles over base, for the rows where neither is zero.
func geometricMean(rows []row, column int, base func(row) int) string {
	var logs, count float64
	for _, r := range rows {
		if cycles := r.results[column].Cycles(); cycles > 0 && base(r) > 0 {
			logs, count = logs+math.Log(float64(cycles)/float64(base(r))), count+1
		}
	}
	if count == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3fx", math.Exp(logs/count))
}

// failures returns those that are tilecfg's fault, and logs the others if asked to.
func (b *bench) failures(rows []row) (all error) {
	for _, r := range rows {
		for c, column := range b.columns {
			err := r.results[c].Err
			reaching, limited := beyondReach[r.name]
			switch {
			case err == nil:
			case column.ours && (!limited || slices.Contains(reaching, column.name)):
				all = errors.Join(all, fmt.Errorf("%s, %s: %w", r.name, column.heading, err))
			case b.verbose:
				log.Printf("%s, %s: %s", r.name, column.heading, firstLine(err))
			}
		}
	}
	return all
}
