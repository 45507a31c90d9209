//go:build linux

// Command bench times tilecfg beside LLVM's tools, as whole processes, and prints Markdown tables.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// bench is the settings of one run.
type bench struct {
	tilecfg, library, dir string
	forms, strategies     []string
	sizes, kernels        []int
	runs                  int
	limit, budget         time.Duration
	peers, cpuTime        bool
	llvm                  *emu.LLVM
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	var b bench
	flag.StringVar(&b.tilecfg, "tilecfg", "./tilecfg", "the binary to time; empty to time only LLVM's tools")
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "tilecfg-bench"), "where generated inputs are kept; delete it after changing a generator")
	flag.IntVar(&b.runs, "runs", 9, "the most runs of each process; the median counts")
	flag.DurationVar(&b.budget, "budget", 2*time.Second, "a process is not run again once its runs have taken this long")
	flag.BoolVar(&b.cpuTime, "cpu", false, "count CPU time and not wall time, for a machine that is busy")
	flag.StringVar(&b.library, "library", "_build", "where make libtilecfg has put the C library")
	flag.DurationVar(&b.limit, "limit", time.Minute, "time limit for each measured process")
	flag.BoolVar(&b.peers, "peers", true, "time LLVM's tools too")
	version := flag.Int("llvm", 22, "LLVM's version")
	tables := flag.String("tables", strings.Join(b.tableNames(), ","), "tables to print")
	forms := flag.String("forms", strings.Join(formNames(), ","), "forms of input")
	strategies := flag.String("strategies", "fast,global", "strategies")
	b.sizes, b.kernels = []int{6000, 60_000}, []int{1, 1000}
	flag.Func("sizes", "sizes of input, in machine instructions (default 6000,60000)", numbersInto(&b.sizes))
	flag.Func("kernels", "kernels in a file for compile (default 1,1000)", numbersInto(&b.kernels))
	flag.Parse()

	b.forms, b.strategies = strings.Split(*forms, ","), strings.Split(*strategies, ",")
	chosen, err := b.choose(strings.Split(*tables, ","))
	if err != nil {
		return err
	}
	if b.llvm, err = emu.Find(*version); err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	if err := b.printMethod(); err != nil {
		return err
	}
	for _, t := range chosen {
		if err := b.print(t); err != nil {
			return err
		}
	}
	return nil
}

func numbersInto(list *[]int) func(string) error {
	return func(value string) error {
		*list = nil
		for text := range strings.SplitSeq(value, ",") {
			number, err := strconv.Atoi(text)
			if err != nil || number < 1 {
				return fmt.Errorf("%q is not a positive number", text)
			}
			*list = append(*list, number)
		}
		return nil
	}
}

func (b *bench) tableNames() (names []string) {
	for _, t := range b.tables() {
		names = append(names, t.name)
	}
	return names
}

// choose checks the names given in flags, and returns the tables to print.
func (b *bench) choose(names []string) ([]table, error) {
	for _, list := range [][2][]string{{names, b.tableNames()}, {b.forms, formNames()}, {b.strategies, {"fast", "global"}}} {
		for _, name := range list[0] {
			if !slices.Contains(list[1], name) {
				return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(list[1], ", "))
			}
		}
	}
	if b.runs < 1 {
		return nil, fmt.Errorf("-runs must be positive, not %d", b.runs)
	}
	return slices.DeleteFunc(b.tables(), func(t table) bool { return !slices.Contains(names, t.name) }), nil
}

func (b *bench) printMethod() error {
	cpus, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return err
	}
	about, err := emu.Pipe("", b.llvm.LLC, "--version")
	if err != nil {
		return err
	}
	_, model, _ := strings.Cut(regexp.MustCompile(`model name.*`).FindString(string(cpus)), ": ")
	fmt.Printf("%s, %d cores; %s; %s.\n", model, runtime.NumCPU(), runtime.Version(), regexp.MustCompile(`LLVM version \S+`).FindString(about))
	clock := "wall"
	if b.cpuTime {
		clock = "CPU"
	}
	fmt.Printf("Whole processes, taking turns: %s time and peak resident memory of the median of %d runs, or of as many as start within %v.\n", clock, b.runs, b.budget)
	fmt.Println("Growth is time and memory relative to the row above.")
	fmt.Printf("LLVM's tools are not run on larger sizes once they take over %v or %.0f GB.\n\n", b.limit, peerMemoryLimit/1e9)
	for _, f := range b.chosenForms(append(allForms(), scaleForms()...)) {
		fmt.Printf("- `%s`: %s\n", f.name, f.description)
	}
	return nil
}
