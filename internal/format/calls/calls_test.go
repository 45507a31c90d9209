package calls

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

func summarize(t testing.TB, text string, tileFree ...string) *Summaries {
	m, err := llvmir.Index(source.New("test.ll", text))
	require.NoError(t, err)
	return New(m, tileFree)
}

func (s *Summaries) isTileFree(name string) bool {
	index, _ := s.module.FindFunction(name)
	return s.risksOf(int32(index))&wiping == 0
}

func TestEffects(t *testing.T) {
	text, err := os.ReadFile("testdata/effects.ll")
	require.NoError(t, err)
	s := summarize(t, string(text), "named", "ns::unpack", "")
	words := map[string]tileir.Effects{"writes": tileir.WritesMemory, "stops": tileir.MayNotReturn, "wipes": tileir.WipesTiles}
	checked := 0
	for _, symbol := range s.module.Functions {
		var f llvmir.Function
		require.NoError(t, s.module.Read(symbol, &f))
		view := s.In(&f)
		for i, in := range f.Instrs {
			line := f.Place(in.First).Source
			if _, comment, ok := strings.Cut(line, "; =>"); ok {
				var want tileir.Effects
				for word := range strings.FieldsSeq(comment) {
					want |= words[word]
				}
				assert.Equal(t, want, view.Effects(int32(i)), line)
				checked++
			}
		}
		assert.Equal(t, symbol.Name == "declarations", view.ReturnsTwice(), symbol.Name)
	}
	assert.Equal(t, strings.Count(string(text), "; =>"), checked)
}

func TestPreemption(t *testing.T) {
	const functions = `
define void @exported() { ret void }
define hidden void @hidden() { ret void }
define dso_local void @bound() { ret void }
define linkonce_odr void @inline() { ret void }
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 7, !"PIE Level", i32 2}
!2 = !{i32 1, !"SemanticInterposition", i32 1}
`
	for flags, want := range map[string]bool{"": true, "!0": false, "!0, !1": true, "!2": false} {
		s := summarize(t, functions+"!llvm.module.flags = !{"+flags+"}")
		assert.Equal(t, want, s.isTileFree("exported"), flags)
		assert.True(t, s.isTileFree("hidden") && s.isTileFree("bound") && s.isTileFree("inline"), flags)
	}
}

func TestFixedTiles(t *testing.T) {
	body := func(code string) string { return "define void @f() {\n" + code + "\nret void }" }
	for text, want := range map[string]bool{
		body(`call void @llvm.x86.tilezero(i8 0)`):                                     true,
		body(`call void asm sideeffect "tilezero %tmm0", ""()`):                        true,
		body(`call void asm sideeffect ".byte 0xc4,0xe2,0x78,0x49,0xc0", ""()`):        true,
		`module asm "f:\09tilezero %tmm0"`:                                             true,
		body(`call void asm sideeffect "pause", ""() ; call @llvm.x86.tilezero(i8 0)`): false,
		body(`call x86_amx @llvm.x86.tilezero.internal(i16 1, i16 4)`):                 false,
		`declare void @llvm.x86.tilerelease()`:                                         false,
	} {
		assert.Equal(t, want, summarize(t, text).HasFixedTiles(), text)
	}
}

func TestAssemblerMacrosHideAnything(t *testing.T) {
	s := summarize(t, `module asm ".macro done"
define void @f() { call void asm sideeffect "done", ""()  ret void }`)
	var f llvmir.Function
	require.NoError(t, s.module.Read(s.module.Functions[0], &f))
	assert.Equal(t, tileir.Call, s.In(&f).Effects(0))
}

func TestCallers(t *testing.T) {
	s := summarize(t, `
@table = global ptr @listed
declare void @opaque()
define internal void @micro() { call x86_amx @llvm.x86.tilezero.internal(i16 1, i16 4)  ret void }
define internal void @listed() { call void @micro()  ret void }
define internal void @passed() { ret void }
define internal void @layer() { call void @micro()  call void @micro()  call void @passed()  ret void }
define void @driver() { call void @layer()  call void @opaque(ptr @passed)  ret void } ; @layer`)
	for name, want := range map[string]string{
		"micro": "[listed layer] true", "layer": "[driver] true", "listed": "[] false", "passed": "[layer] false", "driver": "[] false",
	} {
		assert.Equal(t, want, fmt.Sprint(s.Callers(name)), name)
	}
}

func TestPlainNames(t *testing.T) {
	for symbol, want := range map[string]string{
		"_Z6unpackPc": "unpack", "_ZL6unpackPc": "unpack", "_Z6unpackIiEvPT_": "unpack", "_ZN12_GLOBAL__N_11fEv": "f",
		"_ZNK2ns5Table4findEi": "ns::Table::find", "_ZN2nsL1fEv": "ns::f", "?f@ns@@YAXXZ": "ns::f",
		"_ZN5TableC2Ev": "", "_ZZ1fvEN1S1gEv": "", "_Z99f": "", "f": "",
	} {
		assert.Equal(t, want, plainName(symbol), symbol)
	}
}

// chain returns n functions, each of which calls the next.
func chain(n int, last string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "define internal void @f%d() {\n  call void @f%d()\n  ret void\n}\n", i, i+1)
	}
	fmt.Fprintf(&text, "define %s void @f%d() {\n  ret void\n}\n", last, n)
	return text.String()
}

func TestLongChain(t *testing.T) {
	const n = 100_000
	assert.True(t, summarize(t, chain(n, "internal")).isTileFree("f0"))
	s := summarize(t, chain(n, "weak"))
	for i := n; i >= 0; i-- {
		require.False(t, s.isTileFree(fmt.Sprint("f", i)))
	}
}

func BenchmarkChain(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			module := summarize(b, chain(n, "weak")).module
			for b.Loop() {
				New(module, nil).isTileFree("f0")
			}
		})
	}
}
