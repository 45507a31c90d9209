package calls

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

const x86Prefix = "llvm.x86."

// intrinsic is a row of the table of LLVM's target-independent intrinsics.
type intrinsic struct {
	behavior
	// routines and math name what it may become a call to. Those of math come in each precision.
	routines, math []string
	// native is the target feature with which it is an instruction for floats and doubles.
	native string
}

// everyTarget stands for a feature that each x86-64 processor has.
const everyTarget = "+sse2"

var intrinsics = func() map[string]intrinsic {
	table := map[string]intrinsic{}
	add := func(row intrinsic, names string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = row
		}
	}
	accessing := func(a access) intrinsic { return intrinsic{behavior: behavior{access: a}} }

	add(intrinsic{}, "abs smax smin umax umin scmp ucmp bitreverse bswap ctpop ctlz cttz fshl fshr clmul "+
		"sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow "+
		"sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat smul.fix umul.fix smul.fix.sat umul.fix.sat "+
		"fabs copysign canonicalize is.fpclass fmuladd minimum maximum minimumnum maximumnum powi fptosi.sat fptoui.sat "+
		"convert.from.fp16 convert.to.fp16 arithmetic.fence get.rounding "+
		"fadd fsub fmul fdiv fcmp fcmps fptosi fptoui sitofp uitofp fptrunc fpext "+ // as constrained intrinsics
		"vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.fadd vector.reduce.fmul "+
		"vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.fmax vector.reduce.fmin "+
		"vector.reduce.fmaximum vector.reduce.fminimum vector.insert vector.extract vector.reverse vector.splice "+
		"vector.interleave2 vector.deinterleave2 experimental.vector.compress stepvector get.active.lane.mask experimental.cttz.elts "+
		"matrix.multiply matrix.transpose expect expect.with.probability is.constant objectsize allow.runtime.check allow.ubsan.check "+
		"ptrmask ssa.copy launder.invariant.group strip.invariant.group annotation ptr.annotation load.relative "+
		"stacksave stackguard frameaddress returnaddress addressofreturnaddress thread.pointer eh.typeid.for "+
		"readcyclecounter readsteadycounter")
	add(accessing(access{layout: unkept}), "assume donothing sideeffect pseudoprobe fake.use prefetch var.annotation "+
		"invariant.start invariant.end experimental.noalias.scope.decl dbg.value dbg.declare dbg.assign dbg.label")

	add(accessing(access{arguments: Write, layout: unkept}), "lifetime.start lifetime.end")
	add(accessing(access{arguments: Read, layout: unkept}), "masked.load masked.expandload masked.gather")
	add(accessing(access{arguments: Write}), "masked.store masked.compressstore masked.scatter")
	add(accessing(access{arguments: Read | Write}), "va_start va_end va_copy")
	add(accessing(anything.access), "stackrestore set.rounding")
	add(intrinsic{behavior: behavior{risks: stopping}}, "trap ubsantrap debugtrap")
	add(intrinsic{routines: []string{"__tls_get_addr"}}, "threadlocal.address")

	for _, name := range []string{"memcpy", "memmove", "memset"} {
		row := accessing(access{arguments: Read | Write, readOnly: 1 << 1, layout: block})
		add(row, name+".inline")
		row.routines = []string{name}
		add(row, name)
	}
	for native, names := range map[string]string{
		"": "acos asin atan atan2 cosh exp exp10 exp2 frexp ldexp llrint llround log log10 log2 lrint lround modf " +
			"round sincos sinh tan tanh",
		everyTarget: "sqrt",
		"+fma":      "fma",
		"+sse4.1":   "ceil floor nearbyint rint roundeven trunc",
	} {
		for name := range strings.FieldsSeq(names) {
			add(intrinsic{math: []string{name}, native: native}, name)
		}
	}
	add(intrinsic{math: []string{"sin", "cos", "sincos"}}, "sin cos sincos")
	add(intrinsic{math: []string{"pow", "cbrt", "exp10"}}, "pow")
	add(intrinsic{math: []string{"fmin", "fmax"}}, "minnum maxnum")
	add(intrinsic{math: []string{"fmod"}}, "frem")
	return table
}()

// typeSuffixes matches the types that end the name of an overloaded intrinsic.
var typeSuffixes = regexp.MustCompile(`(\.(v\d+)?(p\d+\w*|i\d+|f\d+|bf16))*$`)

var (
	// vectorFamilies start the names of x86 intrinsics that compute, load or store, and do nothing else.
	vectorFamilies = strings.Fields("sse ssse3 avx fma mmx xop bmi tbm aes sha pclmulqdq vcvt vbcst vgf2p8 vsha512 vsm3 vsm4 addcarry subborrow")
	// systemIntrinsics leave the tile unit alone, but may change what an address means or whether it can be read.
	systemIntrinsics = strings.Fields("rdpkru wrpkru rdfsbase rdgsbase wrfsbase wrgsbase rdtsc rdtscp rdpid rdpmc rdpru rdrand rdseed xgetbv " +
		"flags serialize atomic clflushopt clwb clzero cldemote directstore32 directstore64 movdir64b prefetchrs tpause umonitor umwait")
)

func (f *Function) describeIntrinsic(site llvmir.CallSite) behavior {
	if stem, isX86 := strings.CutPrefix(site.Name, x86Prefix); isX86 {
		return f.describeX86(site, stem)
	}
	name := strings.TrimPrefix(site.Name[len("llvm."):], "experimental.constrained.")
	row, known := intrinsics[name]
	types := ""
	if !known {
		types = typeSuffixes.FindString(name)
		row, known = intrinsics[strings.TrimSuffix(name, types)]
	}
	if _, callsHandler := f.IR.Attribute(site.Attributes, `"trap-func-name"`); !known || callsHandler && row.risks != 0 {
		return *anything
	}
	b := row.behavior
	if f.isNative(row.native, types) {
		return b
	}
	for _, hidden := range []behavior{f.callsHidden(row.routines...), f.callsMath(row.math...)} {
		b.risks, b.runs = b.risks|hidden.risks, append(b.runs, hidden.runs...)
	}
	return b
}

func (f *Function) isNative(feature, types string) bool {
	if feature == "" || !strings.HasSuffix(types, "f32") && !strings.HasSuffix(types, "f64") {
		return false
	}
	features, _ := f.IR.Attribute(f.IR.Attributes(), `"target-features"`)
	return feature == everyTarget || slices.Contains(strings.Split(llvmir.Unquote(features), ","), feature)
}

func (f *Function) describeX86(site llvmir.CallSite, stem string) behavior {
	amx, isAMX := llvmir.FindIntrinsic(site.Name)
	family, _, _ := strings.Cut(stem, ".")
	switch op := amx.Mnemonic.Op(); {
	case isFixedIntrinsic(site.Name):
		return *tileAssembly
	case op == tileir.Load:
		return behavior{access: access{arguments: Read, layout: tile}}
	case op == tileir.Store:
		return behavior{access: access{arguments: Write, layout: tile}}
	case isAMX:
		return behavior{}
	case slices.Contains(systemIntrinsics, family):
		return *emptyAssembly
	case !slices.ContainsFunc(vectorFamilies, func(start string) bool { return strings.HasPrefix(family, start) }):
		return *anything
	}
	takesPointer := false
	for rest := site.Args; !rest.Empty() && !takesPointer; {
		var arg llvmir.Range
		arg, rest = f.IR.Cut(rest)
		takesPointer = MayBePointer(f.IR, arg)
	}
	switch {
	case takesPointer:
		b := behavior{access: readAttributes(f.IR, site.Attributes).access}
		if index, declared := f.summaries.module.FindFunction(site.Name); declared {
			b.callee = f.summaries.header(index)
			b.access = attributes{access: b.access}.and(b.callee.attributes).access
		}
		return b
	case f.IR.Text(site.Result) == "void": // a fence, or the like
		return *ordering
	}
	return behavior{}
}
