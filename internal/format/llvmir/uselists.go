package llvmir

// A uselistorder directive only orders LLVM's list of the uses of a value, and a wrong count of them is an error.
// One for a global or a constant may stand in any function, and counts the uses in all.

import "strings"

const useListOrder = "uselistorder"

// DropUseListOrders adds the removal of every directive to the edits of a module, unless there are none.
func (m *Module) DropUseListOrders(edits *Edits) {
	if len(*edits) == 0 {
		return
	}
	for _, directive := range m.UseListOrders {
		edits.Replace(directive, "")
	}
	var f Function
	for _, symbol := range m.Functions {
		// Directives come last, so the last line has the end of one, or of a comment.
		body := strings.TrimSpace(strings.TrimSuffix(m.Text(symbol.Body), "}"))
		lastLine := body[strings.LastIndexByte(body, '\n')+1:]
		if !strings.ContainsAny(lastLine, "};/") || !strings.Contains(body, useListOrder) || m.Lex(symbol.Body, &f) != nil {
			continue
		}
		if first := f.findWord(func(word string) bool { return word == useListOrder }); first != None {
			edits.Replace(f.Span(Range{first, int32(len(f.Tokens)) - 1}), "")
		}
	}
}
