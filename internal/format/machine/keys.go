package machine

import (
	"slices"
	"strings"
)

// valueAfter returns the plain YAML scalar after the first "name:" in text, and the text that follows it.
func valueAfter(text, name string) (value, rest string) {
	_, rest, _ = strings.Cut(text, name)
	for rest != "" && (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\'' || rest[0] == '"') {
		rest = rest[1:]
	}
	value = word(rest)
	return value, rest[len(value):]
}

// readListedClasses consults the registers: list for the classes that the body does not spell out. In llc's output there are none.
func (f *Function) readListedClasses() {
	if !slices.ContainsFunc(f.regs.info, func(info regInfo) bool { return info.class == NoClass }) {
		return
	}
	for list := f.doc.section(keyRegisters); list != ""; {
		var id, class string
		id, list = valueAfter(list, "id:")
		class, list = valueAfter(list, "class:")
		if r := f.regs.find(id); r != NoReg && f.regs.info[r].class == NoClass {
			f.regs.info[r].class = classNamed(class)
		}
	}
}

// reserveListedNumbers returns a number from which on new registers can be numbered, if they avoid those in the table.
// The registers: list may declare some that the body does not mention.
func (f *Function) reserveListedNumbers(table *numberTable) (first int32) {
	for list := f.doc.section(keyRegisters); list != ""; {
		var id string
		id, list = valueAfter(list, "id:")
		if number, _ := leadingNumber(id); number < table.limit {
			first = max(first, number+1)
		} else if _, used := table.find(number); !used {
			table.set(number, int32(NoReg))
		}
		if strings.HasPrefix(list, ", class") { // skipping to the end of the entry is faster than searching on
			list = list[strings.IndexByte(list, '}')+1:]
		}
	}
	return first
}

func (f *Function) readJumpTables() {
	_, tables, found := strings.Cut(f.doc.section(keyJumpTable), "id:")
	if !found {
		return
	}
	f.tables = map[int32][]int32{}
	for table := range strings.SplitSeq(tables, "id:") {
		id := tableID(table)
		for _, ref := range strings.Split(table, "%bb.")[1:] {
			number, _ := leadingNumber(ref)
			f.tables[id] = append(f.tables[id], number)
		}
	}
}

// tableID takes the text after a jump table's "id:".
func tableID(text string) int32 {
	id, _ := leadingNumber(strings.TrimLeft(text, " \t"))
	return id
}
