package hoist_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// loopWriter writes kernels whose loops load tiles from a few fixed places, and now and then write near those.
type loopWriter struct {
	*rand.Rand
	strings.Builder
	names int
}

func (w *loopWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *loopWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *loopWriter) name() int {
	w.names++
	return w.names
}

// The first objects can be written. Each has a pointer at each offset.
var (
	objects = []string{"a", "b", "c", "either", "leaked", "shared", "in"}
	offsets = []int{2048, 2080, 2112, 3040, 3072, 4096}
)

func (w *loopWriter) place(objects []string) string {
	return fmt.Sprintf("ptr %%%s.%d", w.pick(objects...), offsets[w.IntN(len(offsets))])
}

func (w *loopWriter) stride() string { return w.pick("64", "64", "-64", "128", "-128", "%stride") }

func (w *loopWriter) kernel(number int) {
	w.line("; KERNEL: kernel%d\n; ARGS: 3 1 64\n; ARGS: 2 0 -128\n; ARGS: 0 0 0", number)
	w.line(`define void @kernel%d(ptr %s %%in, ptr %%out, i32 %%m, i32 %%n, i32 %%k) "target-features"="+avx2,+amx-tile" {`, number, w.pick("", "noalias"))
	for _, local := range objects[:3] {
		w.line("%%%s = alloca [8192 x i8]\ncall ptr @memcpy(ptr captures(address) %%%[1]s, ptr captures(address) %%in, i64 8192)", local)
	}
	w.line("%%flag = icmp ne i32 %%n, 0\n%%any = icmp ne i32 %%m, 0\n%%stride = sext i32 %%k to i64")
	w.line("%%either = select i1 %%flag, ptr %%a, ptr %%%s", w.pick("a", "b"))
	w.line("store ptr %%c, ptr @leak\n%%leaked = load ptr, ptr @leak\n%%shared = getelementptr i8, ptr %%out, i64 0")
	for _, object := range objects {
		for _, offset := range offsets {
			w.line("%%%s.%d = getelementptr i8, ptr %%%[1]s, i64 %[2]d", object, offset)
		}
	}
	w.loop("0", 2)
	w.line("br label %%exit\nexit:\nret void\n}")
}

// loop writes a loop of m trips. outer numbers the trip of the loop round it.
func (w *loopWriter) loop(outer string, depth int) {
	n := w.name()
	w.line("br label %%before%d\nbefore%[1]d:", n)
	if outer == "0" || w.IntN(2) == 0 {
		w.line("br i1 %s, label %%loop%d, label %%after%[2]d", w.pick("%any", "%any", "%flag"), n)
	} else {
		w.line("br label %%loop%d", n)
	}
	w.line("loop%d:\n%%i%[1]d = phi i32 [ 0, %%before%[1]d ], [ %%next%[1]d, %%latch%[1]d ]", n)
	w.line("%%far%d = mul i32 %s, 3\n%%trip%[1]d = add i32 %%far%[1]d, %%i%[1]d", n, outer)
	w.statements(fmt.Sprintf("%%trip%d", n), depth-1, 2+w.IntN(4))
	w.line("br label %%latch%d\nlatch%[1]d:\n%%next%[1]d = add i32 %%i%[1]d, 1\n%%more%[1]d = icmp slt i32 %%next%[1]d, %%m", n)
	w.line("br i1 %%more%d, label %%loop%[1]d, label %%after%[1]d\nafter%[1]d:", n)
}

func (w *loopWriter) statements(trip string, depth, count int) {
	writable := objects[:len(objects)-1]
	for range count {
		switch n, choice := w.name(), w.IntN(12); {
		case choice < 6:
			w.line("%%t%d = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, %s, i64 %s)", n, w.place(objects), w.stride())
			w.statements(trip, 0, w.IntN(2))
			w.line("%%to%d = getelementptr [9 x [1024 x i8]], ptr %%out, i32 %d, i32 %s", n, 1+n%200, trip)
			w.line("call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %%to%d, i64 64, x86_amx %%t%[1]d)", n)
		case choice < 8:
			w.line("%%v%d = add i32 %s, %[1]d\nstore i32 %%v%[1]d, %[3]s", n, trip, w.place(writable))
		case choice == 8:
			w.line("%%p%d = getelementptr i8, ptr %%in, i32 %s", n, trip)
			w.line("%%t%d = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %%p%[1]d, i64 64)", n)
			w.line("call void @llvm.x86.tilestored64.internal(i16 16, i16 64, %s, i64 %s, x86_amx %%t%d)", w.place(writable), w.stride(), n)
		case choice == 9:
			w.line("br i1 %%flag, label %%then%d, label %%%s\nthen%[1]d:", n, w.pick("exit", fmt.Sprint("join", n)))
			w.statements(trip, 0, 1)
			w.line("br label %%join%d\njoin%[1]d:", n)
		case depth > 0:
			w.loop(trip, depth)
		default:
			w.line("%s", w.pick("", "call void @scribble()", "call void @opaque()"))
		}
	}
}

func TestRandomLoopsOnTheEmulator(t *testing.T) {
	llvm := emu.Require(t, 22)
	w := loopWriter{Rand: rand.New(rand.NewPCG(1, 2))}
	w.line(`@leak = internal global ptr null
declare void @opaque()
declare ptr @memcpy(ptr, ptr, i64)
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
define internal void @scribble() {
  %%object = load ptr, ptr @leak
  %%at = getelementptr i8, ptr %%object, i64 3072
  %%old = load i8, ptr %%at
  %%new = add i8 %%old, 1
  store i8 %%new, ptr %%at
  ret void
}`)
	for number := range 150 {
		w.kernel(number)
	}
	module, err := llvm.Prepare(w.String())
	require.NoError(t, err)
	var allocated strings.Builder
	_, err = tilecfg.RunIR(&allocated, strings.NewReader(module.IR), tilecfg.Options{})
	require.NoError(t, err)
	assert.Greater(t, strings.Count(allocated.String(), ".entry:"), 10, "loops with hoisted loads")
	assembly, err := llvm.Compile(allocated.String(), emu.O0)
	require.NoError(t, err)
	_, err = module.With(emu.Rules{NoIdleAMX: true}).Check(assembly)
	assert.NoError(t, err)
}
