package randprog

import (
	"fmt"
	"strings"
)

const kernelParams = "ptr %in, ptr %out, i32 %m, i32 %n, i32 %k"

// IR returns one module of LLVM IR with a function for each program, named by [Symbol], and the
// comment lines that tell the emulator how to run them.
func IR(programs ...Program) string {
	var w irWriter
	w.line("; BUFFER: %d\n%s", bufferBytes, triple)
	var used Features
	for i, p := range programs {
		f := p.generate(Symbol(i))
		w.line("\n; %v\n; KERNEL: %s", p, f.symbol)
		for _, args := range f.runs {
			w.line("; ARGS: %d %d %d", args[0], args[1], args[2])
		}
		w.function(f)
		used |= p.Features
	}
	w.declareTileIntrinsics()
	features := targetFeatures
	if used.Has(EndingMemory) {
		features += ",+pku,+clzero"
	}
	w.line("\nattributes #0 = { nounwind \"target-features\"=%q }", features)
	if used.Has(Exceptions) {
		w.line("attributes #1 = { uwtable \"target-features\"=%q }", features)
	}
	for _, shared := range sharedIR {
		if used&shared.users != 0 {
			w.line("\n%s", shared.text)
		}
	}
	return w.String()
}

func (w *irWriter) declareTileIntrinsics() {
	w.line("\n%s", externals)
	for _, load := range irLoads {
		w.line("declare x86_amx @llvm.x86.%s.internal(i16, i16, ptr, i64)", load)
	}
	for _, dot := range dots {
		w.line("declare x86_amx @llvm.x86.%s.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)", dot)
	}
	w.line(`declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(%[1]s)
declare %[1]s @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)`, vectorType)
}

// function writes a function and all that only it needs.
func (w *irWriter) function(f *function) {
	symbol, linkage, params, attributes := f.symbol, f.linkage, kernelParams, "#0"
	if f.resumes {
		symbol, linkage = f.symbol+".throwing", "internal "
		w.line(catcher, f.linkage, f.symbol, kernelParams, symbol)
	}
	if f.features.Has(NoAlias) {
		params = strings.ReplaceAll(params, "ptr", "ptr noalias")
	}
	if f.unwinds {
		attributes = "#1 personality ptr @__gcc_personality_v0"
	}
	if f.features.Has(OptNone) {
		attributes = "noinline optnone " + attributes
	}
	w.line("define %svoid @%s(%s) %s {", linkage, symbol, params, attributes)
	w.body(f, symbol)
	w.WriteString(f.support.String())
	for _, callee := range f.callees {
		w.function(callee)
	}
}

// catcher stops the exceptions of a function. It has no AMX among its target features.
const catcher = `define %svoid @%s(%[3]s) uwtable personality ptr @__gcc_personality_v0 {
  invoke void @%[4]s(%[3]s) to label %%done unwind label %%caught
caught:
  %%exception = landingpad { ptr, i32 } cleanup
  ret void
done:
  ret void
}`

// sharedIR is what a module has once, if any of its programs has one of the features.
var sharedIR = []struct {
	users Features
	text  string
}{
	{EndingMemory, keyedPage + `
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @llvm.x86.wrpkru(i32)
declare void @llvm.x86.clzero(ptr)`},

	{Lifetimes, `declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)`},

	{Lifetimes | HiddenAliases | HiddenWipes, `declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)`},

	// A forced unwind needs no C++ library, and a cleanup that does not resume stops it.
	{Exceptions, fmt.Sprintf(`@exception = internal global [32 x i8] zeroinitializer, align 16
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)
declare i32 @__gcc_personality_v0(...)
define internal i32 @keep_unwinding() {
  ret i32 0
}
define internal void @may_throw(i32 %%noise) noinline uwtable {
  %%throws = icmp ult i32 %%noise, %d
  br i1 %%throws, label %%throw, label %%done
throw:
  call i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @keep_unwinding, ptr null)
  unreachable
done:
  ret void
}
define internal void @wipe_and_maybe_throw(i32 %%noise) noinline uwtable {
  call void @opaque()
  call void @may_throw(i32 %%noise)
  ret void
}`, throwOdds)},

	{MustTailCalls, `define internal void @wiping_tail(` + kernelParams + `) noinline {
  call void @opaque()
  ret void
}
define internal void @harmless_tail(` + kernelParams + `) noinline {
  store i32 %m, ptr %out
  ret void
}`},

	{Setjmps, `declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn`},

	{HiddenWipes, `declare float @expf(float)
declare float @llvm.sin.f32(float)
declare i64 @strlen(ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare void @llvm.x86.tilerelease()
@wiper = global ptr @opaque
@empty = private constant i8 0
@other_name_of_wipe = internal alias void (), ptr @wipe
define weak void @replaced_by_opaque() {
  ret void
}
define internal void @wipe() {
  call void @opaque()
  ret void
}
define internal i32 @wipe_and_compare(ptr %a, ptr %b) {
  call void @opaque()
  ret i32 0
}`},
}
