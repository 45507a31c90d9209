package irformat

// These edits make the microkernels, the roots and the entries that microkernels.go has chosen.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/tileir"
)

// sharedConfigBytes holds the config, and the byte that says whether one was loaded.
const sharedConfigBytes = int(tileir.UsedOffset) + 1

// symbolWords say how a function is linked, and so belong neither to a call nor to an internal copy.
var symbolWords = []string{
	"private", "internal", "external", "linkonce_odr", "weak_odr", "dso_local", "dso_preemptable",
	"default", "hidden", "protected", "dllexport",
}

// sharedName returns the name under which a function's body stands in the output.
func (m *Module) sharedName(symbol int) string {
	if m.sharing[symbol].hasEntry {
		return m.prefix + "shared." + m.Functions[symbol].Name
	}
	return m.Functions[symbol].Name
}

// globalName spells a name with its @.
func globalName(name string) string {
	const digits = "0123456789ABCDEF"
	var spelled []byte
	quote := ""
	for _, c := range []byte(name) {
		isPlain := c == '.' || c == '_' || c == '$' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isPlain {
			quote = `"`
		}
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			spelled = append(spelled, '\\', digits[c>>4], digits[c&0xf])
		} else {
			spelled = append(spelled, c)
		}
	}
	return "@" + quote + string(spelled) + quote
}

func configNameIn(ir *llvmir.Function) string { return "%" + ir.UnusedPrefix("shared") + ".config" }

func configAlloca(ir *llvmir.Function, name string) string {
	return name + " = alloca [" + strconv.Itoa(sharedConfigBytes) + " x i8], align " + strconv.Itoa(slotAlignment(ir))
}

// appendItem adds to a list in brackets.
func appendItem(ir *llvmir.Function, edits *llvmir.Edits, list llvmir.Range, item string) {
	if !list.Empty() {
		item = ", " + item
	}
	edits.Insert(ir.Tokens[list.End].Start, item)
}

// shareConfig adds the edits that give a function the config memory and pass it on. It returns the memory's name.
func (m *Module) shareConfig(ir *llvmir.Function, symbol int, edits *llvmir.Edits) string {
	config, s := configNameIn(ir), m.sharing[symbol]
	if s.isRoot {
		edits.Insert(ir.Tokens[ir.Instrs[0].First].Start, configAlloca(ir, config)+"\n  ")
	} else {
		appendItem(ir, edits, ir.Params(), "ptr "+config)
	}
	if s.hasEntry {
		edits.Replace(ir.Span(llvmir.Range{First: 1, End: ir.Params().First - 1}), "internal "+resultOf(ir)+" "+globalName(m.sharedName(symbol)))
		dropFromHeader(ir, edits, "comdat", "partition", "!type", "!kcfi_type")
	}
	for i := range int32(len(ir.Instrs)) {
		site, _ := ir.CallSite(&ir.Instrs[i])
		callee, found := m.FindFunction(site.Name)
		if !found || !m.sharing[callee].isMicrokernel || !isPlainCall(ir, i, site) || countItems(ir, site.Args) != m.sharing[callee].params {
			continue
		}
		appendItem(ir, edits, site.Args, "ptr "+config)
		if m.sharing[callee].hasEntry {
			edits.Replace(ir.Tokens[site.Callee].Span, globalName(m.sharedName(callee)))
		}
		// "tail" promises that the callee does not touch this frame.
		if word := ir.Instrs[i].Keyword; s.isRoot && ir.Text(word) == "tail" {
			edits.Replace(llvmir.Span{Start: ir.Tokens[word].Start, End: ir.Tokens[word+1].Start}, implicitName(ir, i))
		}
	}
	return config
}

// implicitName returns the "%7 = " of an instruction that has a number and does not say so.
func implicitName(ir *llvmir.Function, instr int32) string {
	if in := &ir.Instrs[instr]; in.Name != "" && in.First == in.Keyword {
		return in.Name + " = "
	}
	return ""
}

// resultOf returns a function's calling convention and result, as a call spells them.
func resultOf(ir *llvmir.Function) string {
	prefix := ir.Prefix()
	for slices.Contains(symbolWords, ir.Text(prefix.First)) {
		prefix.First++
	}
	return ir.Source(prefix)
}

// dropFromHeader removes keywords and attachments, with their arguments.
func dropFromHeader(ir *llvmir.Function, edits *llvmir.Edits, words ...string) {
	list := ir.Attributes()
	for at := list.First; at < list.End; at = ir.Skip(at) {
		if !slices.Contains(words, ir.Text(at)) {
			continue
		}
		end := at + 1
		if ir.Text(at) != "comdat" {
			end++
		}
		if end < list.End && (ir.Tokens[end].Kind == '(' || ir.Tokens[end].Kind == '{') {
			end = ir.Skip(end)
		}
		edits.Replace(llvmir.Span{Start: ir.Tokens[at-1].End, End: ir.Tokens[end-1].End}, "")
	}
}

// entryOf returns the text of a microkernel's entry, and the name of its config memory. The debug information stays with the body.
func (m *Module) entryOf(ir *llvmir.Function, symbol int) (text, config string) {
	var edits llvmir.Edits
	dropFromHeader(ir, &edits, "!dbg")
	config = configNameIn(ir)
	var args []string
	for rest := ir.Params(); !rest.Empty(); {
		var param llvmir.Range
		param, rest = ir.Cut(rest)
		if param.End-param.First > 1 && ir.Tokens[param.End-1].Kind == llvmir.Local {
			edits.Replace(llvmir.Span{Start: ir.Tokens[param.End-2].End, End: ir.Tokens[param.End-1].End}, "")
			param.End--
		}
		if param.Empty() {
			continue
		}
		name := " %arg" + strconv.Itoa(len(args))
		edits.Insert(ir.Tokens[param.End-1].End, name)
		args = append(args, ir.Source(param)+name)
	}
	call := "call " + resultOf(ir) + " " + globalName(m.sharedName(symbol)) + "(" + strings.Join(append(args, "ptr "+config), ", ") + ")"
	ret := "ret void"
	if typ := resultType(ir); typ != "void" {
		call, ret = "%result = "+call, "ret "+typ+" %result"
	}
	return edits.Apply(ir.File.Text, ir.Span(ir.Header())) + " {\n  " + configAlloca(ir, config) + "\n  " + call + "\n  " + ret + "\n}", config
}

// resultType returns the type that ends a function's prefix.
func resultType(ir *llvmir.Function) string {
	r := ir.Prefix()
	r.First = r.End - 1
	switch last := ir.Tokens[r.First]; last.Kind {
	case ')': // ptr addrspace(1)
		r.First = max(last.Match-2, 1)
	case '}', '>', ']':
		r.First = last.Match
	}
	return ir.Source(r)
}
