package main

import (
	"fmt"
	"math"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/tileir"
)

// A probe is a loop on full tiles, in L1. It runs with two trip counts, and the difference is free of all fixed costs.
type probe int

const (
	multiplies probe = iota
	configs
	configReads
	configsAndReleases
	loads
	stores
	zeros
	dots
	chainedDots
	chainedMoves
	configAndStore
	configZeroAndStore
	loadsIntoOneRegister
	loadsIntoRegistersInTurn
	probeCount
)

const (
	shortTrips, longTrips = 200, 1200
	// multiplyLatency is that of imul on every Intel core. It gives the frequency at which this one now runs.
	multiplyLatency = 3
	loadConfig      = "ldtilecfg config(%rip)"
)

// In these, %rsi is memory for eight tiles and %rax the stride.
func load(tile int) string { return fmt.Sprintf("tileloadd %d(%%rsi,%%rax), %%tmm%d", 1024*tile, tile) }
func store(tile int) string {
	return fmt.Sprintf("tilestored %%tmm%d, %d(%%rsi,%%rax)", tile, 1024*tile)
}
func zero(tile int) string { return fmt.Sprintf("tilezero %%tmm%d", tile) }

// dot takes its second factor from the last tile.
func dot(sum, factor int) string { return fmt.Sprintf("tdpbssd %%tmm7, %%tmm%d, %%tmm%d", factor, sum) }

// bodies holds each probe's step. A trip of the loop is four steps, and gives each its number.
var bodies = [probeCount]func(step int) []string{
	multiplies:               func(int) []string { return []string{"imulq %rcx, %rcx"} },
	configs:                  func(int) []string { return []string{loadConfig} },
	configReads:              func(int) []string { return []string{"sttilecfg (%rsi)"} },
	configsAndReleases:       func(int) []string { return []string{loadConfig, "tilerelease"} },
	loads:                    func(step int) []string { return []string{load(step)} },
	stores:                   func(step int) []string { return []string{store(step)} },
	zeros:                    func(step int) []string { return []string{zero(step)} },
	dots:                     func(step int) []string { return []string{dot(step, 6)} },
	chainedDots:              func(step int) []string { return []string{dot(step%2, 1-step%2)} },
	chainedMoves:             func(int) []string { return []string{store(0), load(0)} },
	configAndStore:           func(int) []string { return []string{loadConfig, store(0)} },
	configZeroAndStore:       func(int) []string { return []string{loadConfig, zero(0), store(0)} },
	loadsIntoOneRegister:     func(int) []string { return []string{load(1), dot(0, 1)} },
	loadsIntoRegistersInTurn: func(step int) []string { return []string{load(1 + step), dot(0, 1+step)} },
}

const stepsInTrip = 4

// costsFrom derives the table from the cycles of each probe's step.
func costsFrom(cycles [probeCount]float64) tileir.Costs {
	rounded := func(c float64) float64 { return math.Round(max(0, c)*10) / 10 }
	costs := tileir.Costs{
		Config:      rounded(cycles[configs]),
		StoreConfig: rounded(cycles[configReads]),
		Release:     rounded(cycles[configsAndReleases] - cycles[configs]),
		Load:        rounded(cycles[loads]),
		Store:       rounded(cycles[stores]),
		Zero:        rounded(max(1, cycles[zeros])), // a free zero would be repeated without end
		Dot:         rounded(cycles[dots]),
		LoadLatency: rounded(cycles[chainedMoves] - cycles[stores]),
		DotLatency:  rounded(cycles[chainedDots]),
		ZeroLatency: rounded(cycles[configZeroAndStore] - cycles[configAndStore]),
	}
	// If one register does as well as four, then registers are renamed, or the gap is too short to matter.
	const noise = 1.1
	if cycles[loadsIntoOneRegister] > noise*cycles[loadsIntoRegistersInTurn] {
		costs.ReuseGap = rounded(cycles[loadsIntoOneRegister])
	}
	return costs
}

// probeModule returns the probes as kernels, and IR with their results: they leave their buffers alone.
func probeModule() (ir, assembly string) {
	var irText, code strings.Builder
	irText.WriteString("; BUFFER: 4096\n")
	for p, body := range bodies {
		for _, trips := range []int{shortTrips, longTrips} {
			symbol := fmt.Sprintf("probe%d_%d", p, trips)
			fmt.Fprintf(&irText, "; KERNEL: %[1]s\n; ARGS: %[2]d 0 0\ndefine void @%[1]s() {\n  ret void\n}\n", symbol, trips)
			fmt.Fprintf(&code, ".globl %[1]s\n%[1]s:\n", symbol)
		}
		fmt.Fprintf(&code, "leaq tiles(%%rip), %%rsi\nmovl $64, %%eax\n%s\n.p2align 6\n1:\n", loadConfig)
		for step := range stepsInTrip {
			code.WriteString(strings.Join(body(step), "\n") + "\n")
		}
		code.WriteString("decl %edx\njnz 1b\ntilerelease\nretq\n")
	}
	code.WriteString(`.data
.p2align 6
config: .byte 1
.fill 15, 1, 0
.fill 8, 2, 64
.fill 16, 1, 0
.fill 8, 1, 16
.fill 8, 1, 0
tiles: .fill 8192, 1, 1
.section .note.GNU-stack, "", @progbits
`)
	return irText.String(), code.String()
}

func (r *rig) measureCosts() (tileir.Costs, error) {
	ir, assembly := probeModule()
	module, err := r.prepare(ir)
	if err != nil {
		return tileir.Costs{}, err
	}
	results, err := module.Run(assembly)
	if err != nil {
		return tileir.Costs{}, err
	}
	for _, result := range results {
		if result.Err != nil {
			return tileir.Costs{}, result.Err
		}
	}
	perStep := func(p probe, clock func(emu.Result) float64) float64 {
		return (clock(results[2*p+1]) - clock(results[2*p])) / (stepsInTrip * (longTrips - shortTrips))
	}
	nanoseconds := func(result emu.Result) float64 { return float64(result.Elapsed) }
	cycleTime := perStep(multiplies, nanoseconds) / multiplyLatency
	clock := func(result emu.Result) float64 { return nanoseconds(result) / cycleTime }
	if r.unit == emu.Rehearsal {
		clock = func(result emu.Result) float64 { return float64(result.TimedUnrenamed) }
	}
	var cycles [probeCount]float64
	for p := range probeCount {
		cycles[p] = perStep(p, clock)
	}
	return costsFrom(cycles), nil
}

func (r *rig) printCosts() error {
	costs, err := r.measureCosts()
	if err != nil {
		return fmt.Errorf("measuring the costs: %w", err)
	}
	table, err := yaml.Marshal(costs)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.out, "\n## Costs\n\nIn core cycles. A reuse_gap of 0 means that tile registers are renamed.\n\n```yaml\n%s```\n", table)
	if r.costsPath == "" {
		return nil
	}
	return os.WriteFile(r.costsPath, table, 0o644)
}
