// Package tiletest runs table-driven tests of tile allocation.
//
// A [Case] gives a function and says what its allocation may cost, such as "one
// config, and no spill in a loop". Bounds state intent, so a better allocation
// still passes. Every result is proved by package check, and a failure gives the reasons for the overhead.
package tiletest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tilecfg/tilecfg"
)

// Case is one row of a table. Exactly one of MIR, IR, File and Func gives its input.
type Case struct {
	// Name names the subtest. The default is File.
	Name string

	MIR  string // the text of a MIR file
	IR   string // the text of a module of LLVM IR
	File string // the path of either; that of LLVM IR ends in .ll
	Func Func
	// Function picks a function by name, if the text has several. Of LLVM IR, only those with tiles count.
	Function string

	// Strategies lists those to try. The default is all.
	Strategies []tilecfg.Strategy
	// Costs and AllowBadShapes are as in [tilecfg.Options].
	Costs          *tilecfg.Costs
	AllowBadShapes bool

	// Want must hold under every strategy, and Global, Fast and Area each under its own.
	Want, Global, Fast, Area Want
	// Error, unless it is empty, is part of the message with which the input must be refused.
	Error string
}

// Func is a *tileir.Func, such as a builder's Finish returns, or a *mir.Function.
type Func interface {
	Verify() error
	String() string
}

// Run runs each case under each of its strategies, as subtests named CASE/STRATEGY.
func Run(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(cmp.Or(c.Name, c.File), func(t *testing.T) {
			t.Helper()
			for _, strategy := range c.strategies() {
				t.Run(strategy.String(), func(t *testing.T) {
					t.Helper()
					if _, err := c.Check(strategy); err != nil {
						t.Error(err)
					}
				})
			}
		})
	}
}

func (c Case) strategies() []tilecfg.Strategy {
	if len(c.Strategies) > 0 {
		return c.Strategies
	}
	return []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast, tilecfg.Area}
}

// Check tries the case under one strategy. It returns the result with its report, if there is one,
// and an error with a line for each expectation that is not met, followed by the reasons for the overhead.
func (c Case) Check(strategy tilecfg.Strategy) (*tilecfg.Result, error) {
	result, err := c.allocate(tilecfg.Options{Strategy: strategy, Costs: c.Costs, AllowBadShapes: c.AllowBadShapes, Explain: true})
	if c.Error != "" {
		return result, c.checkRefusal(err)
	}
	if err != nil {
		return nil, err
	}
	found, err := c.count(result)
	if err != nil {
		return result, err
	}
	own := map[tilecfg.Strategy]Want{tilecfg.Global: c.Global, tilecfg.Fast: c.Fast, tilecfg.Area: c.Area}[strategy]
	misses := slices.Concat(c.Want.misses(found), own.misses(found))
	if len(misses) == 0 {
		return result, nil
	}
	return result, errors.Join(append(misses, reasons(result))...)
}

func (c Case) checkRefusal(err error) error {
	var bug *tilecfg.BugError
	var located *tilecfg.Error
	switch {
	case err == nil:
		return fmt.Errorf("the input is accepted, want an error with %q", c.Error)
	case errors.As(err, &bug), !errors.As(err, &located):
		return err
	case !strings.Contains(err.Error(), c.Error):
		return fmt.Errorf("the error lacks %q: %w", c.Error, err)
	}
	return nil
}
