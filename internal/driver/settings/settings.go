// Package settings holds the flags that say how to allocate and what to report.
// The command, the compiler launcher and the C library all parse them here.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/tilecfg/tilecfg"
)

// Settings is what the flags have said.
type Settings struct {
	Options   tilecfg.Options
	Reports   Reports
	CostsFile string
}

// AddFlags adds the flags of an allocation. Those of the reports are apart.
func (s *Settings) AddFlags(flags *pflag.FlagSet) {
	(&Choice{
		Name: "strategy", Usage: "allocate by `STRATEGY`: global, fast or area", Initial: "global",
		Names: []string{"global", "fast", "area"}, Choose: ParsedInto(&s.Options.Strategy, tilecfg.ParseStrategy),
	}).AddTo(flags)
	flags.BoolVar(&s.Options.AllowBadShapes, "allow-bad-shapes", false, "do not refuse constant shapes that the hardware rejects")
	flags.StringSliceVar(&s.Options.TileFree, "tile-free", nil, "promise that the functions in `NAME,...` leave the tile unit alone")
	(&Choice{
		Name: "on-return", Usage: "leave the tile unit in this `MANNER`: release, restore, keep or auto", Initial: "auto",
		Names: []string{"release", "restore", "keep", "auto"}, Choose: ParsedInto(&s.Options.OnReturn, tilecfg.ParseOnReturn),
	}).AddTo(flags)
	flags.Var((*Path)(&s.CostsFile), "costs", "take modelled cycles from the YAML in `FILE`")
	flags.BoolVar(&s.Options.NoCheck, "no-check", false, "skip the proof of the result")
	AddVolatileFlag(flags, &s.Options.Volatile)
}

// AddVolatileFlag adds --volatile.
func AddVolatileFlag(flags *pflag.FlagSet, volatile *bool) {
	flags.BoolVar(volatile, "volatile", false, "store each tile after its definition and load it before each use")
}

// Load completes the options once the flags are parsed.
func (s *Settings) Load() error {
	s.Options.FailOn = s.Reports.failOn
	s.Options.Explain = s.Options.Explain || s.Reports.wanted()
	if s.CostsFile == "" {
		return nil
	}
	text, err := os.ReadFile(s.CostsFile)
	if err != nil {
		return fmt.Errorf("--costs: %w", err)
	}
	costs := tilecfg.DefaultCosts()
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&costs)
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(strings.Replace(wrong.Errors[0], "not found in type tileir.Costs", "is not a cost", 1))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w; write lines such as \"load: 8\", for any of %s", s.CostsFile, err, costNames())
	}
	s.Options.Costs = &costs
	return nil
}

func costNames() string {
	var names []string
	for field := range reflect.TypeFor[tilecfg.Costs]().Fields() {
		names = append(names, field.Tag.Get("yaml"))
	}
	return strings.Join(names, ", ")
}
