package tilefree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Use says what a piece of assembly does with the tile unit. A greater Use is worse.
type Use uint8

const (
	// Harmless assembly consists of instructions that are spelled out, and leave the tile unit alone.
	Harmless Use = iota
	// Unknown assembly may run code that cannot be seen: it has a call, data or a macro.
	Unknown
	// Tiles is assembly that has an AMX instruction, or names a tile register.
	Tiles
)

// Assembly judges inline assembly in either syntax. The template is as LLVM has it, with $0 for an operand, and
// with its escapes undone. Whoever has seen a macro defined elsewhere must take Harmless for Unknown.
func Assembly(template, constraints string) Use {
	template = strings.ToLower(template)
	words := wordsOf(template)
	if slices.ContainsFunc(words, namesTiles) || slices.ContainsFunc(wordsOf(strings.ToLower(constraints)), namesTiles) || encodesTiles(words) {
		return Tiles
	}
	if slices.ContainsFunc(words, leavesSight) {
		return Unknown
	}
	labels := map[string]bool{}
	var targets []string
	for _, statement := range strings.FieldsFunc(template, func(c rune) bool { return c == '\n' || c == '\r' || c == ';' }) {
		fields := strings.Fields(cutLabels(statement, labels))
		for len(fields) > 0 && isPrefix(fields[0]) {
			fields = fields[1:]
		}
		switch {
		case len(fields) == 0 || fields[0][0] == '#' || strings.HasPrefix(fields[0], "//"):
		case !isSpelledOut(fields[0]):
			return Unknown
		case fields[0][0] == 'j' || strings.HasPrefix(fields[0], "loop") || fields[0] == "xbegin":
			targets = append(targets, strings.Join(fields[1:], " "))
		}
	}
	for _, target := range targets {
		if !isLocal(target, labels) {
			return Unknown
		}
	}
	return Harmless
}

// DefinesMacros reports whether text, which holds assembly, may give other assembly new mnemonics.
func DefinesMacros(text string) bool {
	return slices.ContainsFunc(wordsOf(strings.ToLower(text)), func(word string) bool { return word == ".macro" || word == ".include" })
}

func isWordByte(c rune) bool {
	return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.'
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !isWordByte(c) })
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !isWordByte(c) })
}

func namesTiles(word string) bool {
	_, known := tileir.ParseMnemonic(word)
	register, isRegister := strings.CutPrefix(word, "tmm")
	return known || isRegister && len(register) <= 1
}

// encodesTiles looks for the bytes of an AMX instruction: a three-byte VEX prefix for the map 0F38, and an opcode.
func encodesTiles(words []string) bool {
	var last uint32
	for _, word := range words {
		b, err := strconv.ParseUint(word, 0, 8)
		if err != nil {
			continue
		}
		last = last<<8 | uint32(b)
		if last&0xff1f0000 == 0xc4020000 && slices.Contains([]uint64{0x48, 0x49, 0x4a, 0x4b, 0x5c, 0x5e, 0x6c}, b) {
			return true
		}
	}
	return false
}

// leavesSight reports whether a word is an instruction that runs other code or saves or restores the unit, or a directive for data.
func leavesSight(word string) bool {
	switch word {
	case "call", "callq", "calll", "callw", "lcall", "lcallq", "lcalll", "ljmp", "ljmpq", "ljmpl",
		"ret", "retq", "retl", "retf", "lret", "lretq", "iret", "iretq", "uiret",
		"syscall", "sysenter", "int", "enclu", "vmcall", "vmmcall",
		"xsave", "xsave64", "xsavec", "xsavec64", "xsaves", "xsaves64", "xsaveopt", "xsaveopt64",
		"xrstor", "xrstor64", "xrstors", "xrstors64", "xsetbv",
		".byte", "_emit", "__emit", "db", "dw", "dd", "dq":
		return true
	}
	return false
}

// cutLabels returns a statement without the labels before it, and notes those.
func cutLabels(statement string, labels map[string]bool) string {
	statement = strings.ReplaceAll(statement, "${:uid}", "0")
	for {
		label, rest, found := strings.Cut(statement, ":")
		label = strings.TrimSpace(label)
		if !found || !isWord(label) {
			return statement
		}
		labels[label], statement = true, rest
	}
}

func isPrefix(word string) bool {
	switch word {
	case "lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "bnd", "xacquire", "xrelease",
		"cs", "ds", "es", "fs", "gs", "ss", "data16", "addr32", "rex", "rex64":
		return true
	}
	return strings.HasPrefix(word, "{") && strings.HasSuffix(word, "}") || strings.HasPrefix(word, "$(") && strings.HasSuffix(word, "vex$)")
}

// isSpelledOut reports whether the first word of a statement is a plain mnemonic, or a directive that emits no code.
func isSpelledOut(word string) bool {
	if word[0] == '.' {
		return word == ".intel_syntax" || word == ".att_syntax" || word == ".p2align" || word == ".align" || word == ".balign"
	}
	word, suffix, _ := strings.Cut(word, "$(") // a size for one syntax only, as in add{l}
	return isWord(word) && slices.Contains([]string{"", "b", "w", "l", "q"}, strings.TrimRight(suffix, "$|)"))
}

// isLocal reports whether a jump stays in the assembly, or goes to a label of its asm goto.
func isLocal(target string, labels map[string]bool) bool {
	if strings.HasPrefix(target, "${") && strings.HasSuffix(target, ":l}") {
		return true
	}
	if target != "" && '0' <= target[0] && target[0] <= '9' {
		target = strings.TrimRight(target, "bf")
	}
	return labels[target]
}
