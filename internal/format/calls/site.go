package calls

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/tilefree"
)

// siteKey is all that the behavior of a call depends on, within one function.
type siteKey struct {
	name, attributes string
	bundled          bool
}

func (f *Function) cached(key siteKey, find func() behavior) *behavior {
	b := f.sites[key]
	if b == nil {
		if f.sites == nil {
			f.sites = map[siteKey]*behavior{}
		}
		found := find()
		b, f.sites[key] = &found, &found
	}
	return b
}

func (f *Function) describeCall(in *llvmir.Instr) *behavior {
	site, ok := f.IR.CallSite(in)
	switch {
	case !ok:
		return anything
	case site.Asm:
		return f.describeAssembly(site)
	}
	key := siteKey{site.Name, f.IR.Source(site.Attributes), f.hasActiveBundle(site)}
	return f.cached(key, func() behavior {
		switch {
		case key.bundled && site.Name != "llvm.assume":
			return *anything
		case strings.HasPrefix(site.Name, "llvm."):
			return f.describeIntrinsic(site)
		}
		return f.describeFunction(site)
	})
}

// hasActiveBundle reports whether a call has an operand bundle that may run code or use its operands.
func (f *Function) hasActiveBundle(site llvmir.CallSite) bool {
	for rest := site.Bundles; !rest.Empty(); {
		var bundle llvmir.Range
		if bundle, rest = f.IR.Cut(rest); f.IR.Text(bundle.First) != `"funclet"` {
			return true
		}
	}
	return false
}

var (
	pureAssembly  = &behavior{}
	emptyAssembly = &behavior{risks: syncing, access: anything.access}
	plainAssembly = &behavior{risks: syncing | stopping, access: anything.access}
	tileAssembly  = &behavior{risks: unknown | tileCode, access: anything.access}
)

func (f *Function) describeAssembly(site llvmir.CallSite) *behavior {
	template, constraints := llvmir.Unquote(f.IR.Text(site.Callee-2)), llvmir.Unquote(f.IR.Text(site.Callee))
	use := tilefree.Assembly(template, constraints)
	switch {
	case use == tilefree.Tiles:
		return tileAssembly
	case template == "":
		return emptyAssembly
	case use == tilefree.Unknown || f.summaries.survey().hasMacros:
		return anything
	}
	_, isVolatile := f.IR.Attribute(llvmir.Range{First: site.Result, End: site.Callee}, "sideeffect")
	if given := readAttributes(f.IR, site.Attributes); !isVolatile && given.arguments|given.elsewhere == 0 {
		return pureAssembly
	}
	return plainAssembly
}

// describeFunction is for a call to anything but an intrinsic or assembly.
func (f *Function) describeFunction(site llvmir.CallSite) behavior {
	s := f.summaries
	given := readAttributes(f.IR, site.Attributes)
	index, declared := s.module.FindFunction(site.Name)
	b := behavior{risks: unknown}
	if declared {
		b.callee = s.header(index)
		given = given.and(b.callee.attributes)
	}
	b.access, b.denied, b.returnsTwice = given.access, given.denied(), given.has(returnsTwice)

	traits, known := tilefree.Routine(site.Name)
	switch {
	case declared && b.callee.defined:
		b.risks, b.runs = 0, []int32{int32(index)}
	case declared && known && !given.has(noBuiltin) && f.isLibrary(site.Name, traits) && f.fits(site, traits):
		b.risks, b.access = risksOfRoutine(traits), given.within(traits)
	case s.promises().cover(site.Name):
		b.risks &^= unknownCode
	}
	if given.has(promised) {
		b.denied |= unknownCode
	}
	b.risks &^= b.denied
	if given.has(noReturn) {
		b.risks |= stopping
	}
	switch {
	case b.returnsTwice:
		b.risks, b.order = b.risks|unknown, Barrier
	case given.has(frees), b.risks&syncing != 0 && b.elsewhere&Write != 0:
		b.order = Synchronizes
	}
	return b
}

func risksOfRoutine(traits tilefree.Traits) risks {
	if traits.MayStop {
		return stopping
	}
	return 0
}

// isLibrary reports whether a name that no function of the module defines means the library's routine here.
func (f *Function) isLibrary(name string, traits tilefree.Traits) bool {
	m := f.summaries.module
	_, isAlias := m.FindGlobal(name)
	if isAlias || slices.ContainsFunc(m.Assembly, func(s llvmir.Span) bool { return strings.Contains(m.Text(s), name+":") }) {
		return false
	}
	_, none := f.IR.Attribute(f.IR.Attributes(), `"no-builtins"`)
	_, notThis := f.IR.Attribute(f.IR.Attributes(), `"no-builtin-`+name+`"`)
	return !traits.Builtin || !none && !notThis
}

// fits reports whether a call has the arguments of a math routine. Programs do use names such as y1 and round for other things.
func (f *Function) fits(site llvmir.CallSite, traits tilefree.Traits) bool {
	hasFloat, pointers := false, uint8(0)
	for i, rest := 0, site.Args; !rest.Empty(); i++ {
		var arg llvmir.Range
		arg, rest = f.IR.Cut(rest)
		switch f.IR.Text(arg.First) {
		case "float", "double", "x86_fp80", "fp128":
			hasFloat = true
		case "ptr":
			pointers |= 1 << min(i, 7)
		}
	}
	return !traits.Math || hasFloat && pointers == traits.Writes
}

// callsHidden returns the behavior of an instruction that code generation may turn into calls to some routines.
func (f *Function) callsHidden(names ...string) behavior {
	var b behavior
	s := f.summaries
	for _, name := range names {
		traits, known := tilefree.Routine(name)
		index, declared := s.module.FindFunction(name)
		switch {
		case declared && s.header(index).defined:
			b.runs = append(b.runs, int32(index))
		case (!known || !f.isLibrary(name, traits)) && !s.promises().cover(name):
			b.risks = unknownCode
		}
	}
	return b
}

// callsMath is callsHidden for math routines in any precision.
func (f *Function) callsMath(stems ...string) behavior {
	var names []string
	for _, stem := range stems {
		names = append(names, stem, stem+"f", stem+"l", stem+"f128")
	}
	return f.callsHidden(names...)
}
