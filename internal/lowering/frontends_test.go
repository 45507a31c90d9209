package lowering_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/lowering"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// lower returns a module with its functions lowered, and calls visit for each instruction of those with tiles.
func lower(t *testing.T, ir string, opts lowering.Options, visit func(*llvmir.Function, *llvmir.Instr)) string {
	t.Helper()
	module, err := llvmir.Index(source.New("input", ir))
	require.NoError(t, err)
	var (
		edits   llvmir.Edits
		f       llvmir.Function
		lowerer lowering.Lowerer
	)
	for _, symbol := range module.Functions {
		if !module.MayHaveTiles(symbol) {
			continue
		}
		require.NoError(t, module.Read(symbol, &f))
		result, err := lowerer.Lower(&f, opts)
		require.NoError(t, err)
		require.NoError(t, f.Apply(result.Edits))
		require.NotContains(t, f.String(), "@llvm.x86.cast")
		edits.Replace(symbol.Span, f.String())
		for i := 0; visit != nil && i < len(f.Instrs); i++ {
			visit(&f, &f.Instrs[i])
		}
	}
	return edits.Apply(ir, llvmir.Whole(ir))
}

func TestHandlersAndJumpsStayValid(t *testing.T) {
	for _, c := range []struct {
		version int
		flags   string
	}{
		{22, "-O2 -g"},
		{22, "-O1 -fsanitize=address,undefined"},
		{22, "-O2 -g --target=x86_64-pc-windows-msvc -fexceptions -fcxx-exceptions"},
		{19, "-O0 --target=x86_64-pc-windows-msvc -fexceptions -fcxx-exceptions"},
	} {
		t.Run(strconv.Itoa(c.version)+c.flags, func(t *testing.T) {
			llvm := emu.Require(t, c.version)
			ir, err := llvm.IR("testdata/handlers.cpp", strings.Fields(c.flags+" -ffreestanding")...)
			require.NoError(t, err)
			for _, opts := range []lowering.Options{{}, {ForLLVM: true}, {Volatile: true}} {
				inFunclets := 0
				lowered := lower(t, ir, opts, func(f *llvmir.Function, in *llvmir.Instr) {
					if in.Op == llvmir.Phi && f.Instrs[f.Terminator(in.Block)].Op == llvmir.CatchSwitch {
						assert.NotContains(t, f.Source(in.Range), llvmir.TileType)
					}
					if site, _ := f.CallSite(in); lowering.ReasonOf(f, in) != "" && f.Bundle(site, `"funclet"`) != "" {
						inFunclets++
					}
				})
				assert.Equal(t, strings.Contains(c.flags, "msvc") && !opts.ForLLVM, inFunclets > 0)
				_, err := emu.Pipe(lowered, llvm.Opt, "-passes=verify", "-disable-output")
				assert.NoError(t, err)
			}
		})
	}
}

func TestLLVMCanSplitALoweredCoroutine(t *testing.T) {
	llvm := emu.Require(t, 22)
	ir, err := os.ReadFile("testdata/coroutine.ll")
	require.NoError(t, err)
	split, err := emu.Pipe(lower(t, string(ir), lowering.Options{ForLLVM: true}, nil), llvm.Opt, "-S", "-passes=default<O0>")
	require.NoError(t, err)
	assert.Contains(t, split, "@sum.resume")
	assert.NotContains(t, split, "store x86_amx")
}

func TestOtherFrontEndsAndSpellingsStayValid(t *testing.T) {
	llvm := emu.Require(t, 22)
	paths, err := filepath.Glob("../../testdata/frontends/*.ll")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, name := range []string{"inline-attachment", "type-alias", "named-vector-phi", "folded-shape", "byte-vector-llvm23"} {
		paths = append(paths, "../../testdata/faults/"+name+".ll")
	}
	for _, path := range paths {
		ir, err := os.ReadFile(path)
		require.NoError(t, err)
		lowered := strings.ReplaceAll(lower(t, string(ir), lowering.Options{}, nil), "b8", "i8") // LLVM 22 has no byte type
		_, err = emu.Pipe(lowered, llvm.Opt, "-passes=verify", "-disable-output")
		assert.NoError(t, err, path)
	}
}

func TestNewMovesSayWhyAndWhere(t *testing.T) {
	const ir = `define void @f(ptr %p, i16 %m, i1 %c) {
entry:
  %v = load <256 x i32>, ptr %p, !dbg !1
  %w = add <256 x i32> splat (i32 1), splat (i32 2)
  br label %loop, !dbg !2
loop:
  %sum = phi <256 x i32> [ zeroinitializer, %entry ], [ %next, %loop ]
  %ct = bitcast <256 x i32> %sum to x86_amx
  %at = bitcast <256 x i32> %v to x86_amx
  %bt = bitcast <256 x i32> %w to x86_amx
  %d = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %ct, x86_amx %at, x86_amx %bt), !dbg !3
  %next = bitcast x86_amx %d to <256 x i32>
  br i1 %c, label %loop, label %done
done:
  store <256 x i32> %next, ptr %p, !dbg !4
  %again = bitcast <256 x i32> %next to x86_amx
  call void @llvm.x86.tilestored64.internal(i16 %m, i16 64, ptr %p, i64 64, x86_amx %again), !dbg !5
  ret void
}`
	var got []string
	lower(t, ir, lowering.Options{}, func(f *llvmir.Function, in *llvmir.Instr) {
		name, _, _ := f.Callee(in)
		if intrinsic, ok := llvmir.FindIntrinsic(name); ok {
			got = append(got, intrinsic.Mnemonic.String()+" "+string(lowering.ReasonOf(f, in))+f.Location(in))
		}
	})
	assert.Equal(t, []string{
		"TILELOADD vector, !dbg !1", "TILELOADD arithmetic, !dbg !3", "TILEZERO , !dbg !3", "TDPBSSD , !dbg !3", "TILESTORED vector, !dbg !4",
		"TILESTORED , !dbg !5", "TILESTORED reshape, !dbg !5", "TILELOADD reshape, !dbg !5", "TILESTORED , !dbg !5",
	}, got)
}
