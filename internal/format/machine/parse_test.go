package machine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

func parseBody(t *testing.T, keys, body string) *machine.Function {
	t.Helper()
	docs, err := machine.Read("test.mir", strings.NewReader("name: f\n"+keys+"body: |\n  bb.0:\n"+body+"...\n"))
	require.NoError(t, err)
	f, err := docs[0].Parse()
	require.NoError(t, err)
	return f
}

// keepAll copies a function's body through an editor.
func keepAll(e *machine.Editor, f *machine.Function) (*machine.Function, error) {
	for b := range machine.BlockID(len(f.Blocks)) {
		e.KeepBlock(b)
		for i := range int32(len(f.Blocks[b].Instrs)) {
			e.Keep(machine.Position{Block: b, Index: i})
		}
	}
	return e.Finish()
}

func TestKinds(t *testing.T) {
	for _, row := range []struct {
		code string
		kind machine.Kind
	}{
		{"%0:gr32 = nsw ADD32rr undef %1, undef %2, implicit-def dead $eflags", machine.Other},
		{"%0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))", machine.Other},
		{"%0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load acquire (s32))", machine.Other},
		{"MOV32mr $rdi, 1, $noreg, 0, $noreg, $eax", machine.Other},
		{"%0:gr32 = XCHG32rm $eax, $rdi, 1, $noreg, 0, $noreg", machine.Other},
		{"CMP32mi $rdi, 1, $noreg, 0, $noreg, 1, implicit-def $eflags", machine.Other},
		{"CMPSB implicit $rdi", machine.Other},
		{"REP_STOSQ_64 implicit $rdi", machine.Other},
		{"MFENCE", machine.Other},
		{`INLINEASM &"nop", 1`, machine.Other},
		{`INLINEASM &"tilerelease", 1`, machine.Call},
		{`INLINEASM &".byte 0xc4, 0xe2, 0x78, 0x49, 0xc0", 1`, machine.Call},
		{`INLINEASM &"nop\0A\09.long 1226367684", 1`, machine.Call},
		{`INLINEASM &"call foo", 1`, machine.Call},
		{"%0:vr512 = TILEMOVROWrri $tmm0, 1", machine.TileRow},
		{"TLS_addr64 $noreg, 1, $noreg, @x, $noreg", machine.Call},
		{"NEW_KIND_OF_PSEUDO csr_64", machine.Call},
		{"TCRETURNdi64 @f, 0, csr_64", machine.Return},
		{"$tmm0 = TILELOADDRS_EVEX $rdi, 1, $rsi, 0, $noreg", machine.TileLoad},
		{"%0:vr512 = PTCVTROWPS2PHLrtiV %1, %2, %3, 0", machine.TileRow},
		{"DBG_VALUE %7, $noreg, !5, !DIExpression(DW_OP_plus, 1)", machine.Debug},
	} {
		in := &parseBody(t, "", "    "+row.code+" ; comment\n").Blocks[0].Instrs[0]
		assert.Equal(t, row.code, in.String())
		assert.Equal(t, row.kind, in.Kind, row.code)
	}
}

func TestOperands(t *testing.T) {
	f := parseBody(t, "", `    %t:tile = PTILELOADDV killed %0:gr16, %1.sub_16bit, $rip, 1, undef %2, target-flags(x86-gotpcrel) @"a,b" + 8, $noreg, debug-location !7 :: (load (s8))`+"\n")
	in := &f.Blocks[0].Instrs[0]
	var texts []string
	for _, operand := range f.Operands(in) {
		texts = append(texts, in.Text(operand))
	}
	assert.Equal(t, []string{"%0:gr16", "%1.sub_16bit", "$rip", "1", "%2", `target-flags(x86-gotpcrel) @"a,b" + 8`, "$noreg"}, texts)
	assert.Equal(t, ", debug-location !7 :: (load (s8))", f.Suffix(in))
	assert.Equal(t, "%t", f.RegName(in.Def))
	assert.Equal(t, "TILELOADD", f.RealOpcode(in))
}

func TestClassesComeFromTheListIfTheBodyLacksThem(t *testing.T) {
	f := parseBody(t, "registers:\n  - { id: 0, class: tile }\n  - id: 1\n    class: gr16\n", "    %0 = IMPLICIT_DEF\n    %1 = MOV16ri 1\n")
	assert.Equal(t, machine.Tile, f.Class(f.Blocks[0].Instrs[0].Def))
	assert.Equal(t, machine.GR16, f.Class(f.Blocks[0].Instrs[1].Def))
}

func TestNewRegistersAvoidAllThatAreDeclared(t *testing.T) {
	f := parseBody(t, "registers:\n  - { id: 5, class: vr512 }\n  - { id: 1, class: gr16 }\n", "    %1:gr16 = MOV16ri 1\n    %2000000000:gr16 = COPY %1\n")
	e := f.Edit(1)
	r := e.NewReg()
	edited, err := keepAll(e, f)
	require.NoError(t, err)
	assert.Equal(t, "%6", edited.RegName(r))
}

func TestPhiMayListAPredecessorTwice(t *testing.T) {
	f := parseBody(t, "", "    %0:gr32 = MOV32ri 1\n  bb.1:\n    %1:gr32 = PHI %0, %bb.0, %0, %bb.0\n    RET 0\n")
	assert.NoError(t, f.Verify())
}

func TestKeysAreExtendedInTheirOwnStyle(t *testing.T) {
	const slot, direct = "{ id: 4, size: 64, alignment: 64 }", "amxProgModel: DirectReg"
	for _, row := range []struct{ old, want string }{
		{"stack: []\n", "stack:\n  - { id: 0, size: 64, alignment: 64 }\n"},
		{"stack:\n- { id: 3, size: 8 }\n", "stack:\n- { id: 3, size: 8 }\n- " + slot + "\n"},
		{"stack:\n    - stack-id: default\n      id: 3\n", "      id: 3\n    - " + slot + "\n"},
		{"stack: [ { id: 3, size: 8 } ]\n", "stack: [ " + slot + ", { id: 3, size: 8 } ]\n"},
		{"stack:\n  - { id: 3, type: variable-sized }\n", "{ id: 4, size: 64, alignment: 16 }"},
		{"machineFunctionInfo: {}\n", "machineFunctionInfo:\n  " + direct + "\n"},
		{"machineFunctionInfo: { amxProgModel: ManagedRA }\n", "machineFunctionInfo: { " + direct + " }\n"},
		{"callSites:\n  - { bb: 0, offset: 3 }\n", "callSites: []\n"},
	} {
		f := parseBody(t, row.old, "    RET 0\n")
		e := f.Edit(0)
		e.NewStackObject(64)
		e.MarkDirect()
		edited, err := keepAll(e, f)
		require.NoError(t, err)
		assert.Contains(t, edited.String(), row.want)
	}
}

// FuzzRead wants whatever is read to be printed as it was.
func FuzzRead(f *testing.F) {
	paths, err := filepath.Glob("../../../testdata/mir/*.mir")
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		docs, err := machine.Read("fuzz", strings.NewReader(text))
		if err != nil {
			require.ErrorAs(t, err, new(*machine.Error))
			return
		}
		var whole strings.Builder
		for i := range docs {
			whole.WriteString(docs[i].Text())
			function, err := docs[i].Parse()
			if err != nil || function.Verify() != nil || strings.Contains(text, "callSites") {
				continue
			}
			edited, err := keepAll(function.Edit(0), function)
			require.NoError(t, err)
			require.Equal(t, docs[i].Text(), edited.String())
		}
		require.Equal(t, strings.TrimPrefix(text, "\ufeff"), whole.String())
	})
}
