package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
)

type row struct {
	name     string
	source   emu.Counts
	estimate int // 0 for none
	results  []emu.Result
}

// printKernels prints the table of a folder or of one file.
func (b *bench) printKernels(path string) error {
	dir, files := filepath.Dir(path), []string{path}
	if filepath.Ext(path) == "" {
		var err error
		if files, err = emu.Files(path); err != nil {
			return err
		}
		dir = path
	}
	estimates, err := emu.Estimates(dir)
	if err != nil {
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
	module, err := b.llvm.Load(path)
	if err != nil {
		return row{}, fmt.Errorf("%s: %w", path, err)
	}
	r := row{name: filepath.Base(path), source: module.Kernels[0].Source}
	for _, column := range b.columns {
		results, err := b.measure(input{path, module}, column)
		if err != nil {
			return row{}, err
		}
		r.results = append(r.results, results[0])
	}
	return r, nil
}

func (b *bench) printRows(title string, rows []row, withEstimates bool) {
	// line has the kernel's own figures, and then an additive and a timed one for each compiler.
	line := func(name, source, estimate, bound string, cells func(column int) (additive, timed string)) []string {
		all := []string{name, source}
		if withEstimates {
			all = append(all, estimate)
		}
		all = append(all, bound)
		for column := range b.columns {
			additive, timed := cells(column)
			all = append(all, additive, timed)
		}
		return all
	}
	mdtable.Start(os.Stdout, title, line("kernel", "source", "estimate", "bound", func(c int) (string, string) { return b.columns[c].heading, "timed" })...)
	for _, r := range rows {
		mdtable.Row(os.Stdout, line(r.name, strconv.Itoa(r.source.Cycles()), strconv.Itoa(r.estimate), strconv.Itoa(r.source.Bound()), func(c int) (string, string) {
			return cell(r.results[c], r.source), timedCell(r.results[c])
		})...)
	}
	summary := func(title string, cells func(column int) (string, string)) {
		mdtable.Row(os.Stdout, line(title, "", "", "", cells)...)
	}
	summary("right", func(c int) (string, string) { return fmt.Sprintf("%d of %d", len(right(rows, c)), len(rows)), "" })
	source, bound := func(r row) int { return r.source.Cycles() }, func(r row) int { return r.source.Bound() }
	timed, unrenamed := func(c emu.Counts) int { return c.Timed }, func(c emu.Counts) int { return c.TimedUnrenamed }
	summary("mean over source; over bound", func(c int) (string, string) {
		return mean(ratios(rows, c, emu.Counts.Cycles, source)), mean(ratios(rows, c, timed, bound)) + " / " + mean(ratios(rows, c, unrenamed, bound))
	})
	if withEstimates {
		summary("mean over estimate (worst)", func(c int) (string, string) {
			over := ratios(rows, c, emu.Counts.Cycles, func(r row) int { return r.estimate })
			return fmt.Sprintf("%s (%.2fx)", mean(over), slices.Max(append(over, 0))), ""
		})
	}
}

func timedCell(result emu.Result) string {
	if result.Err != nil {
		return ""
	}
	return fmt.Sprint(result.Timed, " / ", result.TimedUnrenamed)
}

func right(rows []row, column int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.results[column].Err != nil })
}

// ratios are a column's figures over a base, for the rows that are right and have one.
func ratios(rows []row, column int, figure func(emu.Counts) int, base func(row) int) (all []float64) {
	for _, r := range right(rows, column) {
		if base(r) > 0 {
			all = append(all, float64(figure(r.results[column].Counts))/float64(base(r)))
		}
	}
	return all
}

func mean(ratios []float64) string {
	if len(ratios) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3fx", emu.GeometricMean(ratios))
}

// failures returns those that are tilecfg's fault, and logs the others if asked to.
func (b *bench) failures(rows []row) (all error) {
	for _, r := range rows {
		for c, column := range b.columns {
			err := r.results[c].Err
			switch {
			case err == nil:
			case column.ours:
				all = errors.Join(all, fmt.Errorf("%s, %s: %w", r.name, column.heading, err))
			case b.verbose:
				log.Printf("%s, %s: %s", r.name, column.heading, firstLine(err))
			}
		}
	}
	return all
}
