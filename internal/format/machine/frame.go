package machine

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// StackObject is a stack slot.
type StackObject struct {
	ID, Size, Alignment int32
}

// frameEdits are an Editor's changes outside the body.
type frameEdits struct {
	objects      []StackObject
	nextObject   int32
	alignment    int32
	tableTargets map[TableEntry]int32
	direct       bool
}

func (old *frameEdits) clone(f *Function) *frameEdits {
	if old != nil {
		edits := *old
		edits.objects, edits.tableTargets = slices.Clip(old.objects), maps.Clone(old.tableTargets)
		return &edits
	}
	edits := &frameEdits{alignment: 64}
	for _, object := range f.StackObjects() {
		edits.nextObject = max(edits.nextObject, object.ID+1)
	}
	// Realigning a frame that holds variable-sized objects has crashed programs built by LLVM 19.
	if strings.Contains(f.doc.section(keyStack), "variable-sized") {
		edits.alignment = 16
	}
	return edits
}

// StackObjects returns the function's stack slots.
func (f *Function) StackObjects() []StackObject {
	var objects []StackObject
	_, list, _ := strings.Cut(f.doc.section(keyStack), ":")
	// A new entry opens with a brace or, in block style, with a dash.
	separator := "{"
	if !strings.Contains(list, separator) {
		separator = " - "
	}
	for entry := range strings.SplitSeq(list, separator) {
		field := func(name string) int32 {
			value, _ := valueAfter(entry, name)
			number, _ := leadingNumber(value)
			return number
		}
		if before, after, found := strings.Cut(entry, "stack-id:"); found && !strings.Contains(before, "id:") {
			entry = before + after
		}
		if id := field("id:"); id >= 0 {
			objects = append(objects, StackObject{id, field("size:"), field("alignment:")})
		}
	}
	if f.edits != nil {
		objects = append(objects, f.edits.objects...)
	}
	return objects
}

// NewStackObject adds a slot that is aligned for tiles, and returns N in %stack.N.
func (e *Editor) NewStackObject(size int32) int32 {
	edits := e.f.edits
	edits.objects = append(edits.objects, StackObject{edits.nextObject, size, edits.alignment})
	edits.nextObject++
	return edits.nextObject - 1
}

// TableEntry names the entries of %jump-table.Table that lead to bb.Target.
type TableEntry struct{ Table, Target int32 }

// RedirectJumpTables makes entries of the jump tables lead to the blocks with other numbers.
func (e *Editor) RedirectJumpTables(targets map[TableEntry]int32) {
	e.f.edits.tableTargets, e.f.tables = targets, map[int32][]int32{}
	for id, table := range e.old.tables {
		e.f.tables[id] = slices.Clone(table)
		for i, number := range table {
			if target, ok := targets[TableEntry{id, number}]; ok {
				e.f.tables[id][i] = target
			}
		}
	}
}

// MarkDirect tells llc that the function manages its tile registers itself.
func (e *Editor) MarkDirect() { e.f.edits.direct = true }

func (d *Document) newline() string {
	if body := d.section(keyBody); strings.HasSuffix(body[:lineEnd(body, 0)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// editedSection returns the new text of a key other than the body, which the document may lack.
func (f *Function) editedSection(k key) string {
	text, newline := f.doc.section(k), f.doc.newline()
	switch {
	case k == keyStack && len(f.edits.objects) > 0:
		entries := make([]string, len(f.edits.objects))
		for i, o := range f.edits.objects {
			entries[i] = "{ id: " + strconv.Itoa(int(o.ID)) + ", size: " + strconv.Itoa(int(o.Size)) + ", alignment: " + strconv.Itoa(int(o.Alignment)) + " }"
		}
		return extend(k, text, "- ", entries, newline)
	case k == keyFunctionInfo && f.edits.direct:
		if model, rest := valueAfter(text, "amxProgModel:"); model != "" {
			return text[:len(text)-len(rest)-len(model)] + "DirectReg" + rest
		}
		return extend(k, text, "", []string{"amxProgModel: DirectReg"}, newline)
	case k == keyCallSites && strings.Contains(text, "bb:"):
		// Its entries count blocks and instructions, so they have gone stale.
		return "callSites: []" + newline
	case k == keyJumpTable && len(f.edits.tableTargets) > 0:
		tables := strings.Split(text, "id:")
		for i, table := range tables[1:] {
			tables[i+1] = f.redirectTable(table)
		}
		return strings.Join(tables, "id:")
	}
	return text
}

func (f *Function) redirectTable(text string) string {
	refs := strings.Split(text, "%bb.")
	for i, ref := range refs[1:] {
		number, _ := leadingNumber(ref)
		if target, ok := f.edits.tableTargets[TableEntry{tableID(text), number}]; ok {
			refs[i+1] = strconv.Itoa(int(target)) + ref[blockRefLength(ref):]
		}
	}
	return strings.Join(refs, "%bb.")
}

// extend adds items to the YAML sequence or mapping under a key, in the style that it has.
func extend(k key, section, bullet string, items []string, newline string) string {
	_, value, _ := strings.Cut(section, ":")
	var content strings.Builder
	indent := ""
	for line := range strings.Lines(value) {
		code, _, _ := strings.Cut(line, "#")
		if content.Len() == 0 {
			indent = code[:skipBlanks(code, 0)]
		}
		content.WriteString(strings.TrimSpace(code))
	}
	switch text := content.String(); {
	case strings.Trim(text, "[]{} ") == "":
		section, indent = keyNames[k]+":"+newline, "  "
	case text[0] == '[' || text[0] == '{':
		open := len(section) - len(value) + strings.IndexByte(value, text[0]) + 1
		return section[:open] + " " + strings.Join(items, ", ") + "," + section[open:]
	case !strings.HasSuffix(section, "\n"):
		section += newline
	}
	return section + indent + bullet + strings.Join(items, newline+indent+bullet) + newline
}
