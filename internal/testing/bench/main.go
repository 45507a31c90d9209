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
	tilecfg, dir      string
	forms, strategies []string
	sizes             []int
	runs              int
	limit             time.Duration
	peers             bool
	llvm              *emu.LLVM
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
	flag.IntVar(&b.runs, "runs", 3, "runs of each process; the median counts")
	flag.DurationVar(&b.limit, "limit", time.Minute, "time limit for each measured process")
	flag.BoolVar(&b.peers, "peers", true, "time LLVM's tools too")
	version := flag.Int("llvm", 22, "LLVM's version")
	tables := flag.String("tables", "allocate,small,strain,check,explain,lower,compile", "tables to print")
	forms := flag.String("forms", strings.Join(formNames(), ","), "forms of input")
	strategies := flag.String("strategies", "fast,global", "strategies")
	sizes := flag.String("sizes", "10000,100000,1000000", "sizes of input, in machine instructions")
	flag.Parse()

	b.forms, b.strategies = strings.Split(*forms, ","), strings.Split(*strategies, ",")
	for text := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 {
			return fmt.Errorf("-sizes: %q is not a positive number", text)
		}
		b.sizes = append(b.sizes, size)
	}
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

// choose checks the names given in flags, and returns the tables to print.
func (b *bench) choose(names []string) ([]table, error) {
	all := b.tables()
	var tableNames []string
	for _, t := range all {
		tableNames = append(tableNames, t.name)
	}
	for _, list := range [][2][]string{{names, tableNames}, {b.forms, formNames()}, {b.strategies, {"fast", "global"}}} {
		for _, name := range list[0] {
			if !slices.Contains(list[1], name) {
				return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(list[1], ", "))
			}
		}
	}
	if b.runs < 1 {
		return nil, fmt.Errorf("-runs must be positive, not %d", b.runs)
	}
	return slices.DeleteFunc(all, func(t table) bool { return !slices.Contains(names, t.name) }), nil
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
	fmt.Printf("Whole processes, taking turns: wall time and peak resident memory of the median of %d runs.\n", b.runs)
	fmt.Println("Growth is time and memory relative to the row above.")
	fmt.Printf("LLVM's tools are not run on larger sizes once they take over %v or %.0f GB.\n\n", b.limit, peerMemoryLimit/1e9)
	for _, f := range b.chosenForms(allForms()) {
		fmt.Printf("- `%s`: %s\n", f.name, f.description)
	}
	return nil
}
