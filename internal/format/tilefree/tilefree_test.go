package tilefree

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRoutines(t *testing.T) {
	for name, want := range map[string]Traits{
		"expf":         {Builtin: true, Math: true, SetsErrno: true},
		"floor":        {Builtin: true, Math: true},
		"sincosf":      {Builtin: true, Math: true, SetsErrno: true, Writes: second | third},
		"memcpy":       {Builtin: true, Writes: first},
		"__memcpy_chk": {Writes: first, MayStop: true},
		"__udivti3":    {},
		"__truncsfbf2": {},
	} {
		got, ok := Routine(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, got, name)
	}
	for _, name := range []string{
		"", "qsort", "bsearch", "malloc", "free", "strdup", "strtok", "strerror", "strcoll", "memalign", "printf", "exit",
		"expf_fast", "_ZGVdN8v_expf", "__asan_memcpy", "__asan_report_load4_noabort", "__tsan_read4",
	} {
		_, ok := Routine(name)
		assert.False(t, ok, name)
	}
}

func TestAssembly(t *testing.T) {
	for template, want := range map[string]Use{
		"":                             Harmless,
		"prefetcht0 $0 # soon":         Harmless,
		"lock; add$(l$) $1, $0":        Harmless,
		"$(vex$) vpdpbusd $2, $1, $0":  Harmless,
		"movq %fs:0, $0":               Harmless,
		".p2align 4\n1: pause; jnz 1b": Harmless,
		"a${:uid}: jmp a${:uid}":       Harmless,
		"jc ${1:l}":                    Harmless,

		"call f":                 Unknown,
		"nop; CALLQ *%rax":       Unknown,
		"jmp f":                  Unknown,
		"notrack jmp *$0":        Unknown,
		"jmp 1f":                 Unknown,
		".byte 0x90":             Unknown,
		"tile$(release$)":        Unknown,
		"x : .long 0x4978e2c4":   Unknown,
		"/* why */ .quad 1":      Unknown,
		".insn VEX.0F38 0x49":    Unknown,
		"xrstor64 $0":            Unknown,
		"tile${0:c}":             Unknown,
		"${0:c}":                 Unknown,
		"$(tile$|tile$)release":  Unknown,
		".rept 2\nnop\n.endr":    Unknown,
		"push $0\n\tret":         Unknown,
		"tilerelease":            Tiles,
		"nop\n\tLDTILECFG $0":    Tiles,
		"tfuture %tmm${0:c}, $1": Tiles,

		".byte 0xc4, 0xe2, 0x78, 0x49, 0xc0": Tiles,
	} {
		assert.Equal(t, want, Assembly(template, "~{dirflag}"), template)
	}
	assert.Equal(t, Tiles, Assembly("", "~{memory},~{tmm3}"))
	assert.True(t, DefinesMacros("\t.MACRO done\n"))
	assert.False(t, DefinesMacros(".symver a, a@macro"))
}
