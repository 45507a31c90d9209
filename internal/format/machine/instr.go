package machine

import (
	"math"
	"strings"
)

// readBundle makes one instruction of a bundle, which takes the most telling kind among its members.
func (a *assembler) readBundle(text string, pending, start int) (end int, err error) {
	bundle := Instr{start: uint32(start - pending), offset: uint32(start), Def: NoReg}
	for at := start; at < len(text); at = skipBlanks(text, end) {
		end = lineEnd(text, at)
		code := trimCode(text[at:end])
		if code == "}" {
			bundle.raw = text[pending:end]
			a.instrs = append(a.instrs, bundle)
			return end, nil
		}
		if code == "" {
			continue
		}
		member := Instr{raw: text[at:end], offset: uint32(at)}
		if err := a.readHead(&member); err != nil {
			return 0, err
		}
		if at == start {
			bundle.opcodeAt = member.opcodeAt
		}
		switch kind := member.Kind; {
		case member.IsPseudo(), kind == Phi, kind == Branch, kind == Jump:
			return 0, a.f.Errorf(&member, "%s cannot be rewritten inside a bundle; take it out of the bundle", member.Opcode())
		case kind.IsTile():
			bundle.Kind = max(bundle.Kind, Call)
		case kind >= Call:
			bundle.Kind = max(bundle.Kind, kind)
		}
	}
	return 0, a.f.errorAt(start, "this bundle is never closed; end it with `}`")
}

func (a *assembler) add(in Instr) error {
	if err := a.readHead(&in); err != nil {
		return err
	}
	if in.Kind.IsTile() || in.Kind == Phi || in.Kind == Branch || in.Kind == Jump {
		f, empty := a.f, 0
		before := len(f.operands)
		if f.operands, empty = scanOperands(f.operands, &in, &f.regs, true); empty >= 0 {
			return f.errorAt(int(in.offset)+empty-int(in.start), "expected an operand; is the file truncated?")
		}
		in.firstOperand, in.operandCount = uint32(len(f.inherited)+before), uint32(len(f.operands)-before)
		if err := f.checkOperands(&in); err != nil {
			return err
		}
	}
	a.instrs = append(a.instrs, in)
	return nil
}

// readHead reads the results, the flags and the opcode.
func (a *assembler) readHead(in *Instr) error {
	code := in.raw[in.start:]
	in.Def = NoReg
	i := 0
	for i < len(code) && (code[i] < 'A' || code[i] > 'Z') {
		switch c := code[i]; {
		case c == '%':
			length, err := a.readDef(in, code, i)
			if err != nil {
				return err
			}
			i += length
		case c == '$' || c == '.' || c >= 'a' && c <= 'z':
			i += 1 + len(word(code[i+1:]))
		case c == '(' && strings.Contains(code[i:], ")"):
			i += strings.IndexByte(code[i:], ')') + 1
		case c == ' ' || c == '=' || c == ',' || c == '\t':
			i++
		default:
			code = code[:i]
		}
	}
	if i >= len(code) || i > math.MaxUint16 {
		return a.f.errorAt(int(in.offset)+min(i, len(code)), "expected an opcode; write `%%result:class = OPCODE operands`")
	}
	opcode := word(code[i:])
	info := classify(opcode, code[i:])
	in.opcodeAt, in.Kind, in.amx = uint16(i), info.kind, info.amx
	if strings.HasPrefix(opcode, "INLINEASM") {
		if in.Kind == Other && a.f.doc.module.hasMacros() {
			in.Kind = Call
		}
		for at := range regMentions(code) {
			if isDefOperand(code[:at]) {
				if _, err := a.readDef(in, code, at); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// isDefOperand reports whether the operand whose flags end the text is a result.
func isDefOperand(text string) bool { return hasFlag(text, "def") || hasFlag(text, "implicit-def") }

// hasFlag reports whether a flag is among the words that end the text.
func hasFlag(text, flag string) bool {
	for word := range strings.FieldsSeq(text[strings.LastIndexAny(text, ",=")+1:]) {
		if word == flag {
			return true
		}
	}
	return false
}

// readDef reads the "%name:class" at code[i] and returns its length.
func (a *assembler) readDef(in *Instr, code string, i int) (int, error) {
	name := regName(code[i:])
	if name == "" {
		return 0, a.f.errorAt(int(in.offset)+i, "expected a register")
	}
	r := a.f.regs.intern(name)
	info := &a.f.regs.info[r]
	if here := a.nextPosition(); info.def == noDef || info.def == here {
		info.def = here
	} else {
		first := &a.instrs[a.firsts[info.def.Block]+int(info.def.Index)]
		return 0, a.f.errorAt(int(in.offset)+i, "%%%s is defined twice, first on line %d, but the input must be in SSA form; %s", name, a.f.Line(first), HowToCut)
	}
	if in.Def == NoReg {
		in.Def = r
	}
	end := i + 1 + len(name)
	if strings.HasPrefix(code[end:], ".") {
		end += 1 + len(word(code[end+1:]))
	}
	if strings.HasPrefix(code[end:], ":") {
		class := word(code[end+1:])
		info.class = classNamed(class)
		end += 1 + len(class)
	}
	return end - i, nil
}
