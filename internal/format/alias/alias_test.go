package alias

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

// analyze returns the analysis of each definition.
func analyze(t testing.TB, text string) []*Analysis {
	m, err := llvmir.Index(source.New("test.ll", text))
	require.NoError(t, err)
	summaries := calls.New(m, nil)
	var all []*Analysis
	for _, symbol := range m.Functions {
		if symbol.IsDefinition() {
			f := &llvmir.Function{}
			require.NoError(t, m.Read(symbol, f))
			all = append(all, New(summaries.In(f)))
		}
	}
	return all
}

func spares(a *Analysis, writer, load int32) bool { return a.Spares(writer)>>a.Reads(load)&1 != 0 }

func TestWriters(t *testing.T) {
	text, err := os.ReadFile("testdata/writers.ll")
	require.NoError(t, err)
	checked := 0
	for _, a := range analyze(t, string(text)) {
		var marks []string
		for _, in := range a.ir.Instrs {
			_, mark, _ := strings.Cut(a.ir.Place(in.First).Source, "; ")
			marks = append(marks, mark)
		}
		load := int32(slices.Index(marks, "load"))
		for i, mark := range marks {
			if mark == "" || mark == "load" {
				continue
			}
			writer, where := int32(i), a.ir.Name+": "+a.ir.Source(a.ir.Instrs[i].Range)
			assert.Equal(t, mark != "changes", spares(a, writer, load), where)
			assert.Equal(t, mark != "spares", a.MayOverwrite(writer, load), where)
			if mark == "changes" || a.instrs[writer].order == calls.Unordered {
				assert.Equal(t, mark == "changes", a.MustOrder(writer, load), where)
				assert.Equal(t, mark == "changes", a.MustOrder(load, writer), where)
			}
			checked++
		}
	}
	assert.Greater(t, checked, 60)
}

func TestPlacesAgainstTheirBytes(t *testing.T) {
	var places []place
	for rows := range int64(3) {
		for stride := int64(-6); stride <= 6; stride++ {
			for offset := int64(-4); offset <= 4; offset += 2 {
				for width := int64(1); width <= 3; width++ {
					places = append(places, place{address{offset: offset}, calls.Area{Rows: rows + 1, Width: width, Stride: stride}})
				}
			}
		}
	}
	bytesOf := func(p place) (set uint64) {
		for row := range p.area.Rows {
			set |= (1<<p.area.Width - 1) << (32 + p.offset + row*p.area.Stride)
		}
		return set
	}
	for _, p := range places {
		for _, q := range places {
			if bytesOf(p)&bytesOf(q) != 0 && !p.meets(q) || (bytesOf(p)|bytesOf(q))&^bytesOf(p.join(q)) != 0 {
				t.Fatalf("%+v and %+v", p, q)
			}
		}
	}
}

// manyObjects has a load from each of n objects, and then stores to each in turn.
func manyObjects(n, stores int) string {
	var text strings.Builder
	text.WriteString("define void @f() {\n")
	for i := range n {
		fmt.Fprintf(&text, "%%a%d = alloca [1024 x i8]\n", i)
		fmt.Fprintf(&text, "%%t%d = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %%a%[1]d, i64 64)\n", i)
	}
	for i := range stores {
		fmt.Fprintf(&text, "store i8 0, ptr %%a%d\n", i%n)
	}
	return text.String() + "ret void\n}"
}

func TestMoreLoadsThanClasses(t *testing.T) {
	const n = 100
	a := analyze(t, manyObjects(n, n))[0]
	for i := range int32(n) {
		assert.False(t, spares(a, 2*n+i, 2*i+1))
		assert.True(t, spares(a, 2*n+(i+1)%n, 2*i+1))
	}
}

func BenchmarkSpares(b *testing.B) {
	for _, stores := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(stores), func(b *testing.B) {
			view := analyze(b, manyObjects(1000, stores))[0].calls
			for b.Loop() {
				a := New(view)
				for i := range view.IR.Instrs {
					a.Spares(int32(i))
				}
			}
		})
	}
}
