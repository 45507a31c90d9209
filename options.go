package tilecfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Options adjusts an allocation. The zero value gives the best code, and checks it.
type Options struct {
	Strategy Strategy
	// Costs replaces DefaultCosts if it is not nil.
	Costs *Costs
	// AllowBadShapes turns errors about constant shapes into warnings.
	AllowBadShapes bool
	// NoCheck skips the proof of the result.
	NoCheck bool
	// StopAfter gives the function as it stands after a pass. Such a result cannot be checked.
	StopAfter Pass
	// Explain gives each Result a Report.
	Explain bool
	// FailOn makes some overhead an [*OverheadError]. The results, with their reports, are returned beside it.
	FailOn Overhead
	// FileName is what messages call the input of Run or RunIR.
	FileName string

	// OnReturn says in which state functions leave the tile unit.
	OnReturn OnReturn
	// TileFree names functions that are promised to leave the tile unit alone, so that tiles and config survive calls to them.
	TileFree []string
	// Volatile makes RunIR store each tile after its definition and load it before each use.
	Volatile bool
}

// OnReturn says who owns the config across a call.
type OnReturn uint8

const (
	// ChooseOnReturn is Restore in a module that also has code on fixed tile registers, and else Release.
	ChooseOnReturn OnReturn = iota
	// Release releases the tile unit, as the ABI has it.
	Release
	// Restore leaves the caller's config as it was found.
	Restore
	// Keep loads a config only if the unit has another, and never releases it.
	Keep
)

var onReturnNames = [...]string{"auto", "release", "restore", "keep"}

func (o OnReturn) String() string { return nameOf(o, onReturnNames[:]...) }

// ParseOnReturn is the inverse of String.
func ParseOnReturn(name string) (OnReturn, error) {
	if i := slices.Index(onReturnNames[:], name); i >= 0 {
		return OnReturn(i), nil
	}
	return 0, fmt.Errorf("there is no way to return called %q; choose one of %s", name, strings.Join(onReturnNames[:], ", "))
}

// border returns the border of a module's functions.
func (o OnReturn) border(hasFixedTiles bool) tileir.Border {
	switch {
	case o == Restore, o == ChooseOnReturn && hasFixedTiles:
		return tileir.RestoreConfig
	case o == Keep:
		return tileir.KeepConfig
	}
	return tileir.ReleaseConfig
}

// Strategy says how configs are placed and registers allocated.
type Strategy uint8

const (
	// Global weighs the whole function, and writes what an expert would.
	Global Strategy = iota
	// Fast works on one block at a time.
	Fast
	// Area is Fast with a config for each key area of the volatile model: the simplest code there is.
	Area
)

var strategyNames = [...]string{"global", "fast", "area"}

func (s Strategy) String() string {
	if int(s) < len(strategyNames) {
		return strategyNames[s]
	}
	return fmt.Sprintf("Strategy(%d)", uint8(s))
}

// ParseStrategy is the inverse of String.
func ParseStrategy(name string) (Strategy, error) {
	if i := slices.Index(strategyNames[:], name); i >= 0 {
		return Strategy(i), nil
	}
	return 0, fmt.Errorf("there is no strategy %q; choose one of %s", name, strings.Join(strategyNames[:], ", "))
}

// Pass names a stage of the pipeline.
type Pass uint8

const (
	// TileConfig is the last pass: its result is final.
	TileConfig Pass = iota
	// FastPreConfig leaves virtual tiles, with the configs and spills of the fast strategy.
	FastPreConfig
	// RegAlloc leaves pseudos on physical tiles, and configs without shapes.
	RegAlloc
)

// ParsePass returns the pass with a name: fastpreconfig, regalloc or tileconfig, or what LLVM 19 or 22 calls its counterpart.
func ParsePass(name string) (Pass, error) {
	switch name {
	case "fastpreconfig", "fastpretileconfig", "x86-fast-pre-tile-config", "tilepreconfig":
		return FastPreConfig, nil
	case "regalloc", "regallocfast", "greedy":
		return RegAlloc, nil
	case "tileconfig", "x86-tile-config", "fasttileconfig", "x86-fast-tile-config":
		return TileConfig, nil
	}
	return 0, fmt.Errorf("there is no pass %q; choose one of fastpreconfig, regalloc, tileconfig", name)
}

// Costs is the table of modelled cycles.
type Costs = tileir.Costs

// DefaultCosts returns Intel's figures for Sapphire Rapids.
func DefaultCosts() Costs { return tileir.DefaultCosts() }

func (o *Options) costs() Costs {
	if o.Costs == nil {
		return DefaultCosts()
	}
	return *o.Costs
}

// checks reports whether the result is to be proved.
func (o *Options) checks() bool { return !o.NoCheck && o.StopAfter == TileConfig }

func (o *Options) validate() error {
	if err := o.costs().Validate(); err != nil {
		return err
	}
	if o.FailOn&^allOverhead != 0 {
		return fmt.Errorf("tilecfg: there is no overhead %#x", uint8(o.FailOn))
	}
	if o.OnReturn > Keep {
		return fmt.Errorf("tilecfg: there is no OnReturn %d", o.OnReturn)
	}
	if o.Strategy > Area || o.StopAfter > RegAlloc {
		return fmt.Errorf("tilecfg: there is no strategy %d or no pass %d", o.Strategy, o.StopAfter)
	}
	return nil
}
