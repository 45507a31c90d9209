package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/mdtable"
)

// printKernels runs one kernel at a time, so that none disturbs another's timing.
func (r *rig) printKernels(folder string) (failures error) {
	paths, err := emu.Files(folder)
	if err != nil {
		return err
	}
	mdtable.Start(r.out, filepath.Base(folder), "kernel", "clang -O2", "tilecfg compile", "speed-up")
	var speedUps []float64
	for _, path := range paths {
		ir, err := r.llvm.IR(path)
		if err != nil {
			return err
		}
		if strings.Contains(ir, "@llvm.x86.tdpfp16ps") && !r.has("amx_fp16") {
			mdtable.Row(r.out, filepath.Base(path), "", "needs AMX-FP16", "")
			continue
		}
		module, err := r.prepare(ir)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		theirs := measure(module, func() (string, error) { return r.llvm.Compile(ir, emu.O2) })
		ours := measure(module, func() (string, error) { return r.llvm.CompileWith(r.tilecfg, path) })
		speedUp := ""
		if ours.Err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", path, ours.Err))
		} else if theirs.Err == nil {
			ratio := float64(theirs.Elapsed) / float64(ours.Elapsed)
			speedUps, speedUp = append(speedUps, ratio), fmt.Sprintf("%.2fx", ratio)
		}
		mdtable.Row(r.out, filepath.Base(path), timing(theirs), timing(ours), speedUp)
	}
	if len(speedUps) > 0 {
		mdtable.Row(r.out, "geometric mean, where both are right", "", "", fmt.Sprintf("%.2fx", emu.GeometricMean(speedUps)))
	}
	return failures
}

func (r *rig) prepare(ir string) (*emu.Module, error) {
	module, err := r.llvm.PrepareFor(r.unit, ir)
	if err == nil {
		module.TimedCalls = r.calls
		module.TimeLimit *= 10
	}
	return module, err
}

// measure gives a failure to compile as the result's error.
func measure(module *emu.Module, compile func() (string, error)) emu.Result {
	assembly, err := compile()
	if err != nil {
		return emu.Result{Err: err}
	}
	results, err := module.Run(assembly)
	if err != nil {
		return emu.Result{Err: err}
	}
	return results[0]
}

func timing(result emu.Result) string {
	if result.Err != nil {
		return "fails"
	}
	return fmt.Sprintf("%d ns", result.Elapsed.Nanoseconds())
}
