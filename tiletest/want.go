package tiletest

import (
	"fmt"
	"maps"
	"slices"
)

// Want bounds the instructions in parts of an allocated function. The zero value accepts anything.
type Want struct {
	// Total covers the whole function.
	Total Counts
	// InLoops covers all that lies on a cycle, which the edges into and out of an outermost loop do not.
	InLoops Counts
	// UnguardedInLoops is InLoops without the code that a guard skips when its config is loaded already.
	UnguardedInLoops Counts
	// Blocks is by N in MIR's bb.N or in LLVM IR's %N, by tileir.BlockID, or by the Number of a built block.
	// A block includes its guards and the code on the edges that leave it.
	Blocks map[int]Counts
	// Labels is Blocks for the labels of LLVM IR, without their %.
	Labels map[string]Counts
}

// Counts bounds how often each kind of instruction stands in the code, however often it runs.
type Counts struct {
	Configs  Bound // ldtilecfg, guarded or not
	Guards   Bound // the configs that are skipped if they are loaded already
	Spills   Bound // tile stores to a new stack slot
	Reloads  Bound // tile loads from one
	Loads    Bound // the function's own tile loads, and those that are done again in place of a reload
	Releases Bound // tilerelease
}

// Bound is a range of counts. The zero value accepts any.
type Bound struct {
	set         bool
	least, most int
}

// Exactly accepts only n.
func Exactly(n int) Bound { return Bound{true, n, n} }

// AtMost accepts 0 to n.
func AtMost(n int) Bound { return Bound{true, 0, n} }

// NoOverhead accepts no config, spill or reload.
func NoOverhead() Counts { return Counts{Configs: Exactly(0), Spills: Exactly(0), Reloads: Exactly(0)} }

// String returns the bound in words.
func (b Bound) String() string {
	switch {
	case !b.set:
		return "any number"
	case b.least == b.most:
		return fmt.Sprintf("exactly %d", b.most)
	}
	return fmt.Sprintf("at most %d", b.most)
}

func (w Want) misses(found *census) []error {
	errs := slices.Concat(
		w.Total.misses("the function", found.total),
		w.InLoops.misses("loops", found.inLoops),
		w.UnguardedInLoops.misses("the unguarded code of loops", found.unguardedInLoops))
	for _, number := range slices.Sorted(maps.Keys(w.Blocks)) {
		errs = append(errs, w.Blocks[number].missesInBlock(fmt.Sprint(found.numberPrefix, number), found)...)
	}
	for _, label := range slices.Sorted(maps.Keys(w.Labels)) {
		errs = append(errs, w.Labels[label].missesInBlock("%"+label, found)...)
	}
	return errs
}

func (c Counts) missesInBlock(name string, found *census) []error {
	block, exists := found.blocks[name]
	if !exists {
		return []error{fmt.Errorf("the input has no %s", name)}
	}
	return c.misses(name, *block)
}

func (c Counts) misses(where string, found tally) (errs []error) {
	for kind, want := range [kinds]struct {
		name string
		Bound
	}{
		config: {"configs", c.Configs}, guard: {"guards", c.Guards}, spill: {"spills", c.Spills},
		reload: {"reloads", c.Reloads}, load: {"loads", c.Loads}, release: {"releases", c.Releases},
	} {
		if n := found[kind]; want.set && (n < want.least || n > want.most) {
			errs = append(errs, fmt.Errorf("%s in %s: %d, want %v", want.name, where, n, want.Bound))
		}
	}
	return errs
}
