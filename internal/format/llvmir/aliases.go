package llvmir

// A named type that is not a struct is only another spelling. Reading a function spells such types out,
// so that no other code has to know of them. LLVM wants each defined before it is used.

import "strings"

// longestAlias bounds the growth of the text. Tiles, vectors and the types of intrinsics are far shorter.
const longestAlias = 200

func (x *indexer) addType(name string, span Span) {
	x.types[name] = span
	var spelled strings.Builder
	tokens := lexer{file: x.file, text: x.text[:span.End], at: int(span.Start)}
	done := span.Start
	for t := tokens.next(); t.Kind != endOfFile; t = tokens.next() {
		text := x.Text(t.Span)
		if isStruct := t.Kind == '{' || text == "opaque"; isStruct || spelled.Len() > longestAlias {
			return
		}
		if t.Kind == Local {
			if alias, ok := x.aliases[Unquote(text[1:])]; ok {
				text = alias
			}
		}
		if t.Start > done {
			spelled.WriteByte(' ')
		}
		spelled.WriteString(text)
		done = t.End
	}
	x.aliases[name] = spelled.String()
	x.hasTileAlias = x.hasTileAlias || strings.Contains(spelled.String(), TileType)
}

// spellOutAliases returns the edits that replace the aliases among the function's tokens.
func (f *Function) spellOutAliases() (edits Edits) {
	if len(f.Module.aliases) == 0 {
		return nil
	}
	op := notAnOpcode
	for i := int32(1); int(i)+1 < len(f.Tokens); i++ {
		switch t := f.Tokens[i]; t.Kind {
		case Word:
			if opcodeOf(f.Text(i)) != notAnOpcode && f.startsStatement(i) {
				op = opcodeOf(f.Text(i))
			}
		case Local:
			if alias, ok := f.Module.aliases[Unquote(f.Text(i)[1:])]; ok && f.namesType(i, op) {
				edits.Replace(t.Span, " "+alias+" ")
			}
		}
	}
	return edits
}

// namesType tells a type from a value or a label, which may have the same name, in an instruction of the given kind.
func (f *Function) namesType(token int32, op Opcode) bool {
	before, after := f.Tokens[token-1].Kind, f.Tokens[token+1].Kind
	switch {
	case after == '=' || f.Text(token-1) == "label":
		return false
	case after == Global || after == '*' || after == Local && !f.isAssignment(token+1):
		return true
	}
	switch before {
	case '(', '{', '<':
		return true
	case '[':
		return after != ','
	case ',':
		return op != Binary && op != Phi
	case Local:
		return f.Text(token-2) == "label" // the next case of a switch
	case Word:
		switch word := f.Text(token - 1); word {
		case "to", "x", "metadata", "catch", "filter", "inalloca", "swifterror", "define", "declare":
			return word != "swifterror" || op == Alloca
		default:
			isPredicate := token > 1 && op == Binary && strings.HasSuffix(f.Text(token-2), "cmp") || token > 1 && f.Text(token-2) == "samesign"
			return isPredicate || isModifier(word) || opcodeOf(word) != notAnOpcode
		}
	}
	return false
}
