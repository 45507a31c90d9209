package emu

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

// Module is LLVM IR with one or more kernels, and their right results.
type Module struct {
	IR        string
	Kernels   []Kernel
	TimeLimit time.Duration // of CPU time, for each run
	Rules     Rules
	// TimedCalls is how many more times each run is repeated, to find [Result.Elapsed].
	TimedCalls int

	llvm        *LLVM
	unit        Unit
	bufferBytes int
	want        [][]outcome
}

// Kernel is a function to run.
type Kernel struct {
	Symbol string
	Runs   []Args
	Source Counts // of its own tile instructions, with no config or spill, summed over the runs
}

// Args are the arguments of one run.
type Args struct{ M, N, K int }

func (a Args) String() string { return fmt.Sprint(a.M, a.N, a.K) }

// Result is how one compiled kernel did.
type Result struct {
	Counts                // summed over the runs
	Elapsed time.Duration // the quickest of the timed calls, summed over the runs
	Err     error         // nil if all runs were right, or else a *Misbehavior
}

// Misbehavior is a run that faulted, crashed, hung, gave a wrong result or broke a rule.
type Misbehavior struct {
	Symbol string
	Args   Args
	What   string
}

func (e *Misbehavior) Error() string { return fmt.Sprintf("%s at %v: %s", e.Symbol, e.Args, e.What) }

// Load is [LLVM.IR] followed by [LLVM.Prepare].
func (l *LLVM) Load(path string, cflags ...string) (*Module, error) {
	ir, err := l.IR(path, cflags...)
	if err != nil {
		return nil, err
	}
	return l.Prepare(ir)
}

// Prepare runs the reference on the kernels of a module of IR. A kernel that faults there is invalid, and an error.
func (l *LLVM) Prepare(ir string) (*Module, error) { return l.PrepareFor(Emulated, ir) }

// PrepareFor is [LLVM.Prepare] for any tile unit.
func (l *LLVM) PrepareFor(unit Unit, ir string) (*Module, error) {
	m := &Module{IR: ir, TimeLimit: 2 * time.Second, llvm: l, unit: unit, bufferBytes: 4 << 20}
	if err := m.readDirectives(); err != nil {
		return nil, err
	}
	assembly, err := l.Compile(referenceIR(ir), O0)
	if err == nil {
		m.want, err = m.execute(assembly)
	}
	if err != nil {
		return nil, fmt.Errorf("reference: %w", err)
	}
	for i := range m.Kernels {
		result := m.judge(i, m.want[i])
		if result.Err != nil {
			return nil, fmt.Errorf("reference: %w", result.Err)
		}
		m.Kernels[i].Source = result.Counts
	}
	return m, nil
}

var directive = regexp.MustCompile(`(ARGS|KERNEL|BUFFER): +(.*)`)

func (m *Module) readDirectives() error {
	symbol := "kernel"
	for _, match := range directive.FindAllStringSubmatch(m.IR, -1) {
		var err error
		switch name, value := match[1], match[2]; name {
		case "KERNEL":
			_, err = fmt.Sscan(value, &symbol)
		case "BUFFER":
			_, err = fmt.Sscan(value, &m.bufferBytes)
		case "ARGS":
			var args Args
			_, err = fmt.Sscan(value, &args.M, &args.N, &args.K)
			if len(m.Kernels) == 0 || m.Kernels[len(m.Kernels)-1].Symbol != symbol {
				m.Kernels = append(m.Kernels, Kernel{Symbol: symbol})
			}
			kernel := &m.Kernels[len(m.Kernels)-1]
			kernel.Runs = append(kernel.Runs, args)
		}
		if err != nil {
			return fmt.Errorf("%q: %w", match[0], err)
		}
	}
	if len(m.Kernels) == 0 {
		return errors.New("no ARGS line")
	}
	return nil
}

// Run executes assembly compiled from the module, and returns a result for each kernel.
// The error is for assembly that cannot be run at all.
func (m *Module) Run(assembly string) ([]Result, error) {
	outcomes, err := m.execute(assembly)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(m.Kernels))
	for i := range results {
		results[i] = m.judge(i, outcomes[i])
	}
	return results, nil
}

// Check is [Module.Run] for callers that expect all to be right: it sums the counts and joins the errors.
func (m *Module) Check(assembly string) (Counts, error) {
	results, err := m.Run(assembly)
	var total Counts
	for _, result := range results {
		total.add(result.Counts)
		err = errors.Join(err, result.Err)
	}
	return total, err
}

func (m *Module) judge(kernel int, runs []outcome) Result {
	var result Result
	for _, got := range runs {
		if !got.callerHadConfig {
			result.add(got.Counts)
			result.Elapsed += got.Elapsed
		}
		what := m.Rules.deviation(got, m.want[kernel][got.run])
		if what != "" && result.Err == nil {
			result.Err = &Misbehavior{m.Kernels[kernel].Symbol, m.Kernels[kernel].Runs[got.run], what}
		}
	}
	return result
}
