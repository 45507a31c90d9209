package machine

// llc does not print all that it knows about a function, so the llc that reads the MIR back can build a wrong
// frame without a word. This file finds the functions in which the MIR shows that to be so. It searches the text,
// since a function without tiles is never parsed. Each search starts with a byte that is rare in MIR, which makes it fast.

import (
	"iter"
	"strconv"
	"strings"
)

// Parts of RDFLAGS and WRFLAGS, of EH_SjLj_Setup, and of TCRETURN.
const flagsOpcode, setjmpOpcode, tailCallOpcode = "FLAGS", "jLj_Set", "URN"

const avoidRoundTrip = "give tilecfg the LLVM IR instead, or build with `tilecfg compile` or `tilecfg wrap`"

// RefuseLossy returns an error if llc would silently miscompile the function after reading it back.
func (d *Document) RefuseLossy() error {
	for _, find := range [...]func() (int, string){d.findLossInOpcodes, d.findLossInCalls, d.findLossInFrame} {
		if at, loss := find(); loss != "" {
			return d.file.Errorf(at, "llc will miscompile %s when it reads this MIR: %s; %s", d.Name(), loss, avoidRoundTrip)
		}
	}
	return nil
}

func (d *Document) findLossInOpcodes() (at int, loss string) {
	if !d.module.namesLossyOpcodes() {
		return 0, ""
	}
	for at, line := range d.linesWith(flagsOpcode) {
		if opcode := opcodeOf(line); strings.HasPrefix(opcode, "RDFLAGS") || strings.HasPrefix(opcode, "WRFLAGS") {
			return at, "MIR does not record that " + opcode + " pushes onto the stack, so it overwrites locals in the red zone"
		}
	}
	for at, line := range d.linesWith(setjmpOpcode) {
		if strings.HasPrefix(opcodeOf(line), "EH_SjLj_Set") {
			return at, "MIR does not record how __builtin_setjmp restores the frame"
		}
	}
	for at, line := range d.linesWith(tailCallOpcode) {
		if strings.HasPrefix(opcodeOf(line), "TCRETURN") && movesReturnAddress(line) {
			return at, "MIR does not record that this tail call moves the return address, so no room is left for its arguments"
		}
	}
	return 0, ""
}

func (d *Document) findLossInFrame() (at int, loss string) {
	stack, frame := d.section(keyStack), d.section(keyFrameInfo)
	if d.hasVariableFrame() {
		for at, line := range d.linesWith("DYN_ALLOCA") {
			if opcode := opcodeOf(line); strings.HasPrefix(opcode, "DYN_ALLOCA") {
				return at, "MIR does not record that " + opcode + " has yet to be expanded, so the memory is never allocated"
			}
		}
	}
	const key, canaryAndTwo = "Protector:", 3
	_, canary, _ := strings.Cut(frame, key)
	if strings.HasPrefix(strings.TrimLeft(canary, ` '"`), "%stack") && strings.Count(stack, " id:") >= canaryAndTwo {
		return d.sections[keyFrameInfo].start + strings.Index(frame, key) - len("stack"),
			"MIR does not record which stack objects are buffers, so the stack protector's canary is not put next to them"
	}
	return 0, ""
}

func (d *Document) findLossInCalls() (at int, loss string) {
	if strings.Contains(d.section(keyFrameInfo), "Calls:        false") {
		return 0, ""
	}
	for at, line := range d.linesWith("LL64") {
		if strings.Contains(line, ", csr_noregs") && strings.HasPrefix(opcodeOf(line), "CALL") {
			return at, "MIR does not record that this call overwrites the frame pointer, so that is not saved"
		}
	}
	// Only a frame of variable size has a base pointer. It also has to be realigned, as every frame with tiles is.
	if d.hasVariableFrame() && d.isRealigned() {
		for at, line := range d.linesWith(", csr_64_noneregs") {
			if strings.HasPrefix(opcodeOf(line), "CALL") {
				return at, "MIR does not record that this call overwrites the base pointer, so that is not saved"
			}
		}
	}
	return 0, ""
}

func (d *Document) hasVariableFrame() bool {
	return strings.Contains(d.section(keyStack), "variable-sized")
}

func (d *Document) isRealigned() bool {
	const stackAlignment = 16
	alignment, _ := valueAfter(d.section(keyFrameInfo), "maxAlignment:")
	bytes, _ := strconv.Atoi(alignment)
	return bytes > stackAlignment || d.MayUseTiles()
}

// movesReturnAddress reads the stack adjustment of a tail call, which stands before its register mask.
func movesReturnAddress(line string) bool {
	for _, mask := range [...]string{", csr_", ", CustomRegMask"} {
		if operands, _, found := strings.Cut(line, mask); found {
			bytes, err := strconv.Atoi(operands[strings.LastIndexByte(operands, ' ')+1:])
			return err == nil && bytes < 0
		}
	}
	return false
}

// linesWith yields each line of the body that holds some text, from its first word on, and where that is in the file.
func (d *Document) linesWith(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		body := d.section(keyBody)
		for end := 0; ; {
			found := strings.Index(body[end:], text)
			if found < 0 {
				return
			}
			start := skipBlanks(body, strings.LastIndexByte(body[:end+found], '\n')+1)
			end = lineEnd(body, start)
			if !yield(d.sections[keyBody].start+start, body[start:end]) {
				return
			}
		}
	}
}

// opcodeOf returns the first word of a line that starts with a capital. Registers, classes and flags do not.
func opcodeOf(line string) string {
	for field := range strings.FieldsSeq(line) {
		if field[0] == ';' {
			break
		}
		if 'A' <= field[0] && field[0] <= 'Z' {
			return word(field)
		}
	}
	return ""
}
