package irformat

// A microkernel is a function with tiles that is called again and again, or one between it and the loop that calls it.
// It takes its caller's config memory as a last parameter, and releases nothing. The outermost caller, the root, owns
// that memory and releases the unit if any callee has loaded a config. So the root itself runs no AMX instruction
// unless a callee has, and only a function that is built with AMX may be one.
//
// A microkernel that others may call too moves to a new name. Its old one goes to an entry: a root that only calls it.

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// sharing is a function's part in the sharing of configs.
type sharing struct {
	isMicrokernel, isRoot bool
	hasEntry              bool
	params                int // before the new one
}

// candidate is what the choice of microkernels knows about a function that has or reaches tiles.
type candidate struct {
	// canPass says that it can hand a config on, canTake that it can be given a parameter, and canOwn that it can release.
	canPass, canTake, canOwn bool
	params                   int
	sites                    []callSite
	callers                  []int
	allKnown                 bool
}

// callSite is a direct call to a function that has or reaches tiles.
type callSite struct {
	callee, args int
	isPlain      bool
	inLoop       bool
}

type moduleTraits struct{ hasBlockAddresses, namesFeatures bool }

// findMicrokernels chooses among the functions that have or reach tiles.
func (m *Module) findMicrokernels(reached []int) error {
	candidates := make([]*candidate, len(m.Functions))
	traits := moduleTraits{strings.Contains(m.File.Text, "blockaddress"), strings.Contains(m.File.Text, featuresAttribute)}
	var ir llvmir.Function
	for _, i := range reached {
		if err := m.Read(m.Functions[i], &ir); err != nil {
			return err
		}
		candidates[i] = m.examine(&ir, traits)
	}
	fits := func(caller *candidate, site callSite) bool {
		return caller.canPass && site.isPlain && site.args == candidates[site.callee].params
	}
	for _, i := range reached {
		for _, site := range candidates[i].sites {
			callee := candidates[site.callee]
			callee.callers, callee.allKnown = append(callee.callers, i), callee.allKnown && fits(candidates[i], site)
		}
	}
	// One that is built without AMX can have no entry, so all its callers must be able to be roots.
	for _, i := range reached {
		c := candidates[i]
		lacksAMX := func(caller int) bool { return !candidates[caller].canOwn }
		c.canTake = c.canTake && (c.canOwn || c.allKnown && !slices.ContainsFunc(c.callers, lacksAMX))
	}

	var work []int
	choose := func(callee int) {
		if candidates[callee].canTake && !m.sharing[callee].isMicrokernel {
			m.sharing[callee].isMicrokernel, work = true, append(work, callee)
		}
	}
	for _, i := range reached {
		c := candidates[i]
		for _, site := range c.sites {
			repeats := site.inLoop || site.callee == i || candidates[site.callee].allKnown && len(c.sites) > 1
			if repeats && fits(c, site) && c.canOwn {
				choose(site.callee)
			} else if repeats && fits(c, site) && c.canTake {
				choose(i)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, site := range candidates[work[0]].sites {
			if fits(candidates[work[0]], site) {
				choose(site.callee)
			}
		}
	}
	m.findRoots(reached, candidates, fits)
	return nil
}

// findRoots makes roots of the callers that gain from it, or that leave a microkernel no need for an entry.
func (m *Module) findRoots(reached []int, candidates []*candidate, fits func(*candidate, callSite) bool) {
	for _, i := range reached {
		c, s := candidates[i], &m.sharing[i]
		for _, site := range c.sites {
			gains := site.inLoop || candidates[site.callee].allKnown
			s.isRoot = s.isRoot || gains && !s.isMicrokernel && c.canOwn && fits(c, site) && m.sharing[site.callee].isMicrokernel
		}
	}
	for _, i := range reached {
		s := &m.sharing[i]
		hasNoConfig := func(caller int) bool { return !m.sharing[caller].isRoot && !m.sharing[caller].isMicrokernel }
		s.hasEntry = s.isMicrokernel && (!candidates[i].allKnown || slices.ContainsFunc(candidates[i].callers, hasNoConfig))
		if s.isMicrokernel || s.isRoot {
			m.reach[i], s.params = hasTiles, candidates[i].params
		}
	}
}

func (m *Module) examine(ir *llvmir.Function, traits moduleTraits) *candidate {
	has := func(r llvmir.Range, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			_, found := ir.Attribute(r, word)
			return found
		})
	}
	features, _ := ir.Attribute(ir.Attributes(), featuresAttribute)
	c := &candidate{params: countItems(ir, ir.Params())}
	_, c.allKnown = m.calls.Callers(ir.Name)
	c.canPass = !has(ir.Attributes(), "presplitcoroutine", "naked") && ir.Linkage() != "available_externally" && !m.calls.In(ir).ReturnsTwice()
	// If no function names its features, all have those that the code generator is given.
	c.canOwn = c.canPass && (ir.HasTiles() || allowsTiles(features) || !traits.namesFeatures)
	c.canTake = c.canPass && m.calls.RunsOnlyItsBody(ir.Name) && hasUsualConvention(ir) && !isNumbered(ir.Name) &&
		!has(ir.Attributes(), "prefix", "prologue", "returns_twice") && !has(ir.Params(), "...", "inalloca", "preallocated", "swifterror") &&
		(c.allKnown || !traits.hasBlockAddresses || len(computedGotos(ir)) == 0 && !strings.Contains(ir.String(), "blockaddress"))
	nest, _ := ir.Graph.Nest()
	for i := range int32(len(ir.Instrs)) {
		in := &ir.Instrs[i]
		site, isCall := ir.CallSite(in)
		if !isCall {
			continue
		}
		if keyword(ir, i) == "musttail" { // the two signatures must stay alike
			c.canTake = false
		}
		if callee, found := m.FindFunction(site.Name); found && m.reach[callee] != noTiles {
			inLoop := nest != nil && nest.LoopOf[in.Block] != graph.None
			c.sites = append(c.sites, callSite{callee, countItems(ir, site.Args), isPlainCall(ir, i, site), inLoop})
		}
	}
	return c
}

func isNumbered(name string) bool { return strings.Trim(name, "0123456789") == "" }

func countItems(ir *llvmir.Function, list llvmir.Range) int {
	_, count := arguments(ir, list)
	return count
}

// isPlainCall reports whether a call can pass one more argument, and a pointer into its frame at that.
func isPlainCall(ir *llvmir.Function, instr int32, site llvmir.CallSite) bool {
	spellsType := site.Result+1 != site.Callee
	return !spellsType && keyword(ir, instr) != "musttail" && keyword(ir, instr) != "callbr"
}

func hasUsualConvention(ir *llvmir.Function) bool {
	for at := ir.Prefix().First; at < ir.Prefix().End; at = ir.Skip(at) {
		switch word := ir.Text(at); word {
		case "ccc", "fastcc", "coldcc", "win64cc", "x86_64_sysvcc":
		default:
			if ir.Tokens[at].Kind == llvmir.Word && (strings.HasSuffix(word, "cc") || strings.HasPrefix(word, "cc")) {
				return false
			}
		}
	}
	return true
}
