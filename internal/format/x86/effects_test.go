package x86_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
)

func parse(t *testing.T, code string) *machine.Instr {
	t.Helper()
	docs, err := machine.Read("test.mir", strings.NewReader("name: f\nbody: |\n  bb.0:\n    "+code+"\n...\n"))
	require.NoError(t, err)
	f, err := docs[0].Parse()
	require.NoError(t, err)
	return &f.Blocks[0].Instrs[0]
}

func TestWhatMayChangeMemory(t *testing.T) {
	const address = "$rdi, 1, $noreg, 0, $noreg"
	for code, writes := range map[string]bool{
		"%0:gr32 = nsw ADD32rr undef %1, undef %2, implicit-def dead $eflags":                  false,
		"%0:gr32 = MOV32rm " + address + " :: (load (s32))":                                    false,
		"%0:gr32 = MOV32rm " + address + " :: (dereferenceable load (s32) from @store_stride)": false,
		"%0:gr32 = MOV32rm " + address + " :: (load (s32) from %ir.volatile_copy)":             false,
		"%0:vr256 = VPADDDYrm undef %1, " + address:                                            false,
		"%0:gr32 = VPEXTRDZrri undef %1, 1":                                                    false,
		"CMP32mi " + address + ", 1, implicit-def $eflags":                                     false,
		"%0:gr64 = COPY $rsp": false,
		"%0:gr32 = MOV32rm " + address + " :: (load acquire (s32))":                             true,
		"%0:gr32 = MOV32rm " + address + " :: (volatile load (s32))":                            true,
		"%0:gr32 = MOV32rm " + address + ` :: (load syncscope("singlethread") monotonic (s32))`: true,
		"MOV32mr " + address + ", $eax":                                                         true,
		"%0:gr32 = XCHG32rm $eax, " + address:                                                   true,
		"%0:vk16wm = VPSCATTERDDZmr $rdi, 4, undef %1, 0, $noreg, undef %2, undef %3":           true,
		"CMPSB implicit $rdi":        true,
		"REP_STOSQ_64 implicit $rdi": true,
		"MFENCE":                     true,
		`INLINEASM &"nop", 1`:        true,
		"$rsp = COPY undef %1":       true,
		"$rsp = ADD64ri32 $rsp, 1024, implicit-def dead $eflags": true,
		"WRPKRUr implicit $eax, implicit $ecx, implicit $edx":    true,
		"CLZERO64r implicit $rax":                                true,
		"WRFSBASE64 undef %1":                                    true,
		"LIFETIME_END %stack.0":                                  true,
		"%0:gr64 = NOT_INVENTED_YET64rr undef %1":                true,
	} {
		assert.Equal(t, writes, x86.EffectsOf(parse(t, code)) != 0, code)
	}
}

func TestFlagsOfInlineAssembly(t *testing.T) {
	in := parse(t, `INLINEASM &"incl $0", 1, 12, implicit-def dead early-clobber $eflags`)
	assert.True(t, x86.SetsFlags(in))
	assert.False(t, x86.ReadsFlags(in))
}
