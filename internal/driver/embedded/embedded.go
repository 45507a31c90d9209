// Package embedded is the C library without its cgo: the filter on LLVM IR, for a process that is not tilecfg's.
package embedded

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
)

// Status is tilecfg_status of tilecfg.h.
type Status int

// The statuses.
const (
	OK Status = iota
	Failed
	BadUsage
)

// RunIR rewrites a module as a line of flags says. All that the command would print to its standard error goes to messages.
func RunIR(w, messages io.Writer, name, ir, line string) (status Status) {
	defer func() {
		if fault := recover(); fault != nil {
			settings.PrintError(messages, fmt.Errorf("this is a bug in tilecfg: %v", fault))
			status = Failed
		}
	}()
	var s settings.Settings
	flags := pflag.NewFlagSet("tilecfg", pflag.ContinueOnError)
	s.AddFlags(flags)
	s.Reports.AddFlags(flags)
	if _, err := settings.ParseLine(flags, line); err != nil {
		settings.PrintError(messages, err)
		return BadUsage
	}
	s.Options.FileName = name
	if err := run(w, messages, ir, &s); err != nil {
		settings.PrintError(messages, err)
		return Failed
	}
	return OK
}

func run(w, messages io.Writer, ir string, s *settings.Settings) error {
	if bitcode.Is(ir) {
		return errors.New("this is LLVM bitcode; give text, as LLVMPrintModuleToString makes it")
	}
	if err := errors.Join(output.Clash([]string{s.CostsFile}, s.Reports.Targets()...), s.Load()); err != nil {
		return err
	}
	results, err := tilecfg.RunIR(w, strings.NewReader(ir), s.Options)
	settings.PrintWarnings(messages, results)
	return s.Reports.Write(messages, results, err)
}
