package hoist

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

func readLoops(t *testing.T) *llvmir.Module {
	text, err := os.ReadFile("testdata/loops.ll")
	require.NoError(t, err)
	m, err := llvmir.Index(source.New("loops.ll", string(text)))
	require.NoError(t, err)
	return m
}

func view(t *testing.T, m *llvmir.Module, name string) *calls.Function {
	index, ok := m.FindFunction(name)
	require.True(t, ok, name)
	f := &llvmir.Function{}
	require.NoError(t, m.Read(m.Functions[index], f))
	return calls.New(m, nil).In(f)
}

func TestLoadsThatRun(t *testing.T) {
	m := readLoops(t)
	var edits llvmir.Edits
	for _, symbol := range m.Functions {
		if symbol.IsDefinition() {
			hoisted, err := Loads(view(t, m, symbol.Name))
			require.NoError(t, err)
			edits.Replace(symbol.Span, hoisted.String())
		}
	}
	module, err := emu.Require(t, 22).Prepare(edits.Apply(m.File.Text, llvmir.Whole(m.File.Text)))
	require.NoError(t, err)
	require.NotEmpty(t, module.Kernels)
	for _, kernel := range module.Kernels {
		want := kernel.Symbol[strings.LastIndexByte(kernel.Symbol, '_')+1:]
		assert.Equal(t, want, strconv.Itoa(kernel.Source.Loads), kernel.Symbol)
	}
}

func TestCheckRefuses(t *testing.T) {
	const load = " = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)\n"
	onEdge := []string{
		"  %t" + load, "", "x86_amx %t", "x86_amx %new", "[ 0, %entry ]", "[ 0, %edge ]",
		"%any, label %loop, label %exit\n", "%any, label %edge, label %exit\nedge:\n  %new" + load + "  br label %loop\n",
	}
	withChange := func(old, now string) []string {
		changed := append([]string{old, now}, onEdge...)
		changed[len(changed)-1] = strings.Replace(changed[len(changed)-1], old, now, 1)
		return changed
	}
	m := readLoops(t)
	for _, row := range []struct {
		kernel  string
		changes []string
		want    string
	}{
		{"stops_later_1", onEdge, ""},
		{"conditional_0", onEdge, "where the input runs none"},
		{"early_exit_0", onEdge, "where the input runs none"},
		{"guarded_inner_4", onEdge, "where the input runs none"},
		{"may_stop_4", onEdge, "where the input runs none"},
		{"may_alias_4", onEdge, "memory of this load"},
		{"stops_later_1", withChange("ptr %in, i64 64", "ptr %in, i64 32"), "differs"},
		{"stops_later_1", withChange("add i32 %i, 1", "add i32 %i, 2"), "differs"},
		{"stops_later_1", withChange("  br label %loop\n", "  br label %exit\n"), "differs"},
		{"stops_later_1", withChange("  br label %loop\n", "  fence acquire\n  br label %loop\n"), "does more"},
		{"stops_later_1", []string{"  %t" + load, "", "x86_amx %t", "x86_amx %new", "entry:\n", "entry:\n  %new" + load}, "not on an edge"},
		{"stops_later_1", []string{"  %t" + load, "", "x86_amx %t", "x86_amx %new", "  br label %latch", "  %new" + load + "  br label %latch"}, "passes it by"},
	} {
		before := view(t, m, row.kernel)
		var revision llvmir.Revision
		revision.Put(before.IR.Extent(), strings.NewReplacer(row.changes...).Replace(before.IR.String()), 0)
		after, err := before.IR.Revised(revision)
		require.NoError(t, err)
		if row.want == "" {
			assert.NoError(t, check(before, alias.New(before), after))
		} else {
			assert.ErrorContains(t, check(before, alias.New(before), after), row.want, row.kernel)
		}
	}
}
