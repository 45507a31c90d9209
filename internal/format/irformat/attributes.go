package irformat

// An allocated function keeps state in the tile unit that LLVM cannot see. It must not be inlined among other
// tiles, and no call that reaches it may be moved, merged or dropped on the strength of an attribute.

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/tuning"
)

// movableAttributes let LLVM move a call across the fixed-register intrinsics.
var movableAttributes = []string{
	"memory", "speculatable", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly",
}

// falsePromises are the attributes that neither an allocated function nor a call to it may have.
var falsePromises = append([]string{"alwaysinline"}, movableAttributes...)

const (
	featuresAttribute = `"target-features"`
	tuneAttribute     = `"tune-cpu"`
)

// keepsTileRegisters reports whether LLVM leaves the fixed tile registers of a function as they are.
// A function that names no processor is tuned for whichever the code generator is given.
func keepsTileRegisters(ir *llvmir.Function) bool {
	cpu, isTuned := ir.Attribute(ir.Attributes(), tuneAttribute)
	if !isTuned {
		cpu, _ = ir.Attribute(ir.Attributes(), `"target-cpu"`)
	}
	return tuning.KeepsTileRegisters(llvmir.Unquote(cpu))
}

// allocatedHeader returns the edits that make the attributes of a function true once it is allocated.
func allocatedHeader(ir *llvmir.Function) llvmir.Edits {
	attributes := ir.Attributes()
	features, hasFeatures := ir.Attribute(attributes, featuresAttribute)
	var added string
	dropped := falsePromises
	// Without the attribute, the features are those given to the code generator, which one added here would hide in a JIT.
	if hasFeatures && !allowsTiles(features) && len(features) > 1 {
		dropped = append(slices.Clip(dropped), featuresAttribute)
		added = " " + featuresAttribute + `="` + strings.TrimPrefix(features[1:len(features)-1]+",+amx-tile", ",") + `"`
	}
	if !keepsTileRegisters(ir) {
		dropped, added = append(slices.Clip(dropped), tuneAttribute), added+" "+tuneAttribute+`="generic"`
	}
	edits := dropAttributes(ir, attributes, dropped)
	if _, has := ir.Attribute(attributes, "noinline"); !has {
		added = " noinline" + added
	}
	if added != "" {
		insertAfter(ir, &edits, attributes.First-1, added)
	}
	return edits
}

// insertAfter adds words after a token, and keeps them apart from a next one that follows without a blank.
func insertAfter(ir *llvmir.Function, edits *llvmir.Edits, token int32, words string) {
	end := ir.Tokens[token].End
	if ir.Tokens[token+1].Start == end && ir.Tokens[token+1].Kind != ',' {
		words += " "
	}
	edits.Insert(end, words)
}

// allowsTiles reports whether a list of target features turns AMX on. Each of its extensions implies amx-tile.
func allowsTiles(features string) bool {
	return strings.LastIndex(features, "+amx-") > strings.LastIndex(features, "-amx-tile")
}

// dropAttributes returns the edits that remove some attributes from a list. A group that has one is spelled out without it.
func dropAttributes(ir *llvmir.Function, list llvmir.Range, names []string) (edits llvmir.Edits) {
	for at := list.First; at < list.End; {
		end := attributeEnd(ir, at, list.End)
		span := ir.Span(llvmir.Range{First: at, End: end})
		group, isGroup := ir.Module.AttributeGroup(ir.Text(at))
		switch {
		case slices.Contains(names, ir.Text(at)):
			edits.Replace(llvmir.Span{Start: ir.Tokens[at-1].End, End: span.End}, " ")
		case isGroup && ir.Tokens[at].Kind == llvmir.Hash:
			if rest, changed := groupWithout(ir.Module, group, names); changed {
				edits.Replace(llvmir.Span{Start: ir.Tokens[at-1].End, End: span.End}, " "+rest)
			}
		}
		at = end
	}
	return edits
}

// attributeEnd returns the token after an attribute and its argument.
func attributeEnd(ir *llvmir.Function, at, limit int32) int32 {
	at = ir.Skip(at)
	switch {
	case at < limit && ir.Tokens[at].Kind == '(':
		return ir.Skip(at)
	case at+1 < limit && ir.Tokens[at].Kind == '=':
		return at + 2
	}
	return at
}

func groupWithout(module *llvmir.Module, group llvmir.Span, names []string) (rest string, changed bool) {
	var tokens llvmir.Function
	mentions := func(name string) bool { return strings.Contains(module.Text(group), name) }
	if !slices.ContainsFunc(names, mentions) || module.Lex(group, &tokens) != nil {
		return "", false
	}
	var kept []string
	for at, limit := int32(0), int32(len(tokens.Tokens)); at < limit; {
		end := attributeEnd(&tokens, at, limit)
		switch name := tokens.Text(at); {
		case slices.Contains(names, name):
			changed = true
		case name == "alignstack" && tokens.Tokens[end-1].Kind != ')': // a group spells it with =
			kept = append(kept, name+"("+tokens.Text(end-1)+")")
		case name != "align":
			kept = append(kept, tokens.Source(llvmir.Range{First: at, End: end}))
		}
		at = end
	}
	return strings.Join(kept, " "), changed
}

// correctCalls returns the edits that remove false attributes from a function's calls to allocated functions and their callers.
func (m *Module) correctCalls(ir *llvmir.Function) (edits llvmir.Edits) {
	for i := range ir.Instrs {
		site, ok := ir.CallSite(&ir.Instrs[i])
		if !ok || site.Attributes.Empty() {
			continue
		}
		if callee, found := m.FindFunction(site.Name); found && m.reach[callee] == hasTiles {
			edits = append(edits, dropAttributes(ir, site.Attributes, falsePromises)...)
		} else if found && m.reach[callee] == callsTiles {
			edits = append(edits, dropAttributes(ir, site.Attributes, movableAttributes)...)
		}
	}
	return edits
}

// callsAllocated reports whether a function calls one that has tiles, or that reaches some.
func (m *Module) callsAllocated(ir *llvmir.Function) bool {
	for i := range ir.Instrs {
		site, _ := ir.CallSite(&ir.Instrs[i])
		if callee, found := m.FindFunction(site.Name); found && m.reach[callee] != noTiles {
			return true
		}
	}
	return false
}

// pinCall returns the edits that keep a call that wipes the tiles a call, and in its place. If LTO inlined a function
// whose tiles are still virtual, the code generator would see fixed registers beside them and give them no config.
func (e *Emitter) pinCall(in *llvmir.Instr) llvmir.Edits {
	ir := e.IR
	site, _ := ir.CallSite(in)
	edits := unmovable(ir, site.Attributes)
	_, decided := ir.Attribute(site.Attributes, "noinline")
	if _, always := ir.Attribute(site.Attributes, "alwaysinline"); always {
		decided = true
	}
	if callee, found := ir.Module.FindFunction(site.Name); found {
		e.result.Pinned = append(e.result.Pinned, callee)
		// One that must be inlined may have no body to call.
		decided = decided || e.callees.has(ir.Module, site.Name, "alwaysinline")
	}
	if !decided {
		insertAfter(ir, &edits, site.Args.End, " noinline")
	}
	return edits
}

// unmovable returns the edits after which a call with some attributes keeps its order with the fixed-register intrinsics.
// It does so already if it touches any memory but that of its arguments, as malloc does.
func unmovable(ir *llvmir.Function, attributes llvmir.Range) llvmir.Edits {
	memory, _ := ir.Attribute(attributes, "memory")
	for access := range strings.SplitSeq(memory, ",") {
		access = strings.TrimSpace(access)
		if access != "" && !strings.HasPrefix(access, "argmem") && !strings.HasSuffix(access, "none") {
			return nil
		}
	}
	return dropAttributes(ir, attributes, movableAttributes)
}

// calleeAttributes reads the headers of callees, each once for an attribute.
type calleeAttributes struct {
	module *llvmir.Module
	known  map[[2]string]bool
	header llvmir.Function
}

func (c *calleeAttributes) has(module *llvmir.Module, callee, attribute string) bool {
	if c.module != module {
		c.module, c.known = module, map[[2]string]bool{}
	}
	has, known := c.known[[2]string{callee, attribute}]
	if !known {
		index, found := module.FindFunction(callee)
		if found && module.ReadHeader(module.Functions[index], &c.header) == nil {
			_, has = c.header.Attribute(c.header.Attributes(), attribute)
		}
		c.known[[2]string{callee, attribute}] = has
	}
	return has
}
