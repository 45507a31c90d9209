// Package tiletest runs table-driven tests of tile allocation.
//
// A [Case] gives a function and says what its allocation may cost, such as "one
// config, and no spill in a loop". Bounds state intent, so a better allocation
// still passes. Every result is also printed, read back and proved by package check.
package tiletest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
)

// Case is one row of a table. Exactly one of MIR, File and Func gives its input.
type Case struct {
	// Name names the subtest. The default is File.
	Name string

	MIR  string        // the text of a MIR file
	File string        // the path of one
	Func *mir.Function // a function that was read or built
	// Function picks a function by name, if MIR or File has several.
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

// Run runs each case under each of its strategies, as subtests named CASE/STRATEGY.
func Run(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(cmp.Or(c.Name, c.File), func(t *testing.T) {
			t.Helper()
			for _, strategy := range c.strategies() {
				t.Run(strategy.String(), func(t *testing.T) {
					t.Helper()
					if output, err := c.Check(strategy); err != nil && output != nil {
						t.Errorf("%v\nin this allocation:\n%s", err, output)
					} else if err != nil {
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

// Check tries the case under one strategy. It returns the allocated function,
// if there is one, and an error with a line for each expectation that is not met.
func (c Case) Check(strategy tilecfg.Strategy) (*mir.Function, error) {
	input, output, err := c.allocate(strategy)
	if c.Error != "" {
		return output, c.checkRefusal(err)
	}
	if err != nil {
		return output, err
	}
	found, err := count(input, output)
	if err != nil {
		return output, err
	}
	own := map[tilecfg.Strategy]Want{tilecfg.Global: c.Global, tilecfg.Fast: c.Fast, tilecfg.Area: c.Area}[strategy]
	return output, errors.Join(slices.Concat(c.Want.misses(found), own.misses(found))...)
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

func (c Case) allocate(strategy tilecfg.Strategy) (input, output *mir.Function, err error) {
	if input, err = c.input(); err != nil {
		return nil, nil, err
	}
	result, err := tilecfg.Allocate(input, tilecfg.Options{Strategy: strategy, Costs: c.Costs, AllowBadShapes: c.AllowBadShapes})
	if err != nil {
		return nil, nil, err
	}
	if result.Func == input {
		return input, input, nil
	}
	printed, err := mir.Parse("<output>", result.Func.String())
	if err == nil {
		err = check.Files([]*mir.Function{input}, printed, check.Options{AllowBadShapes: c.AllowBadShapes})
	}
	if err != nil {
		return input, result.Func, &tilecfg.BugError{Function: input.Name, Err: err}
	}
	return input, result.Func, nil
}

func (c Case) input() (*mir.Function, error) {
	text := c.MIR
	switch hasText, hasFile, hasFunc := c.MIR != "", c.File != "", c.Func != nil; {
	case hasFunc && !hasText && !hasFile:
		return c.Func, nil
	case hasFunc || hasText == hasFile:
		return nil, errors.New("tiletest: the case needs one input; set exactly one of MIR, File and Func")
	case hasFile:
		content, err := os.ReadFile(c.File)
		if err != nil {
			return nil, err
		}
		text = string(content)
	}
	functions, err := mir.Parse(cmp.Or(c.File, "<input>"), text)
	if err != nil {
		return nil, err
	}
	if c.Function != "" {
		functions = slices.DeleteFunc(functions, func(f *mir.Function) bool { return f.Name != c.Function })
	}
	if len(functions) != 1 {
		return nil, fmt.Errorf("tiletest: %d functions fit the case; set Function to the name of one", len(functions))
	}
	return functions[0], nil
}
