// Command benchcode runs kernels on the emulator, compiled by llc and by tilecfg, and prints Markdown tables
// of modelled cycles. It exits with 1 if tilecfg fails on a kernel or gets it wrong.
//
// Its arguments are kernels and folders of kernels; by default the kernels, morekernels, patterns and morepatterns of testdata.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// bench is the settings of one run.
type bench struct {
	llvm    *emu.LLVM
	tilecfg string
	columns []compiler
	only    *regexp.Regexp
	keep    string
	verbose bool
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("benchcode: ", err)
	}
}

func run() error {
	var b bench
	var random randomSample
	flag.StringVar(&b.tilecfg, "tilecfg", "./tilecfg", "the binary to measure")
	flag.StringVar(&b.keep, "keep", "", "write the IR and each column's assembly to this folder")
	flag.BoolVar(&b.verbose, "v", false, "say why llc fails, too")
	flag.IntVar(&random.count, "random", 0, "in place of kernels, compare with llc -O2 on so many random programs")
	flag.Uint64Var(&random.firstSeed, "seed", 0, "the first random program")
	flag.BoolVar(&random.allFeatures, "all-features", false, "draw random programs from all features, also those that llc seldom gets right")
	flag.IntVar(&random.trips, "trips", 8, "the most trips of a random program's loops")
	flag.IntVar(&random.worst, "worst", 10, "how many of the worst random programs to list")
	version := flag.Int("llvm", 22, "LLVM's version")
	columns := flag.String("columns", "", "some of llc-O0, llc-O2, compile, fast and area (compile with those strategies), and filter and mir (tilecfg\n"+
		"on IR or MIR, then llc -O2), with commas between; by default llc-O2,compile, or with -random, filter")
	only := flag.String("kernels", "", "a regular expression that selects kernels by name")
	flag.Parse()

	var err error
	if b.llvm, err = emu.Find(*version); err != nil {
		return err
	}
	if b.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	switch {
	case *columns != "":
	case random.count > 0:
		*columns = "filter"
	default:
		*columns = "llc-O2,compile"
	}
	for name := range strings.SplitSeq(*columns, ",") {
		column, err := b.compiler(name)
		if err != nil {
			return err
		}
		b.columns = append(b.columns, column)
	}

	if random.count > 0 {
		return b.compareOnRandom(random)
	}
	paths := flag.Args()
	if len(paths) == 0 {
		paths = []string{"testdata/kernels", "testdata/morekernels", "testdata/patterns", "testdata/morepatterns"}
	}
	fmt.Printf("Modelled cycles with LLVM %d, and in brackets configs / tile loads and stores beyond the source's own.\n", *version)
	fmt.Println("Timed cycles are with / without renaming of tile registers. Means are geometric, and of the kernels that are right.")
	fmt.Println("The estimates of an expert's cycles are model-written.")
	for _, path := range paths {
		err = errors.Join(err, b.printKernels(path))
	}
	return err
}

// inParallel calls work for 0 to n-1 on all cores.
func inParallel(n int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}
