// Command hardware runs kernels on the CPU's own tile unit. It checks tilecfg's build of each against the reference,
// times it beside clang's, and measures the table of costs. It exits with 1 if one of tilecfg's builds is wrong.
//
// Its arguments are folders of kernels; by default the kernels, morekernels, patterns and morepatterns of testdata.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// rig is what a run measures, and with what.
type rig struct {
	llvm      *emu.LLVM
	unit      emu.Unit
	tilecfg   string
	calls     int      // each time is that of the quickest of so many
	cpuFlags  []string // as Linux names them
	costsPath string
	out       io.Writer
}

func main() {
	log.SetFlags(0)
	cpuInfo, _ := os.ReadFile("/proc/cpuinfo") // without it there is no AMX that this program can use
	if err := run(os.Args[1:], string(cpuInfo), os.Stdout); err != nil {
		log.Fatal("hardware: ", err)
	}
}

func run(args []string, cpuInfo string, out io.Writer) error {
	r := rig{unit: emu.Native, cpuFlags: strings.Fields(cpuInfo), out: out}
	flags := flag.NewFlagSet("hardware", flag.ExitOnError)
	flags.StringVar(&r.tilecfg, "tilecfg", "./tilecfg", "the binary to measure")
	flags.IntVar(&r.calls, "calls", 200, "how many calls to time, of which the quickest counts")
	flags.StringVar(&r.costsPath, "costs", "", "also write the measured costs to this file")
	version := flags.Int("llvm", 22, "LLVM's version")
	rehearse := flags.Bool("rehearse", false, "use the emulator in place of the CPU's tile unit, to try this program")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if r.calls < 1 {
		return errors.New("-calls must be at least 1")
	}
	switch {
	case *rehearse:
		r.unit = emu.Rehearsal
		fmt.Fprintln(out, "This is a rehearsal on the emulator. The times are the emulator's own, and the costs are those of its model.")
	case !r.has("amx_tile"):
		fmt.Fprintln(out, "This machine has no AMX, so nothing was run. It takes Linux 5.16 or later on a Xeon from Sapphire Rapids on.")
		return nil
	}
	var err error
	if r.llvm, err = emu.Find(*version); err != nil {
		return err
	}
	folders := flags.Args()
	if len(folders) == 0 {
		folders = []string{"testdata/kernels", "testdata/morekernels", "testdata/patterns", "testdata/morepatterns"}
	}
	for _, folder := range folders {
		err = errors.Join(err, r.printKernels(folder))
	}
	return errors.Join(err, r.printCosts())
}

func (r *rig) has(cpuFlag string) bool {
	return r.unit == emu.Rehearsal || slices.Contains(r.cpuFlags, cpuFlag)
}
