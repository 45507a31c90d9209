package alias

// Where LLVM inlines a function, each restrict parameter becomes a scope, which a call to noalias.scope.decl enters.
// Two accesses within one entry do not overlap if, in some domain, one is marked !noalias for all the scopes that
// the other is in. A scope counts here only if it is entered in one place, which dominates both accesses
// and is in no loop that they are not in.

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

const (
	scopeDeclaration = "llvm.experimental.noalias.scope.decl"
	// maxScopes bounds the work for each instruction. A longer list is ignored.
	maxScopes = 64
	// enteredTwice stands for the entry of a scope that has several.
	enteredTwice = -2
)

// scoped has the lists of an instruction's !alias.scope and !noalias, as indexes in scopes.lists. List 0 is empty.
type scoped struct{ in, apart int32 }

type scope struct {
	name, domain string
	entry        int32 // an instruction, or negative
	repeats      bool
}

type scopes struct {
	lists    [][]scope
	verdicts map[scopeQuery]bool
}

type scopeQuery struct {
	scoped
	when trips
}

func (s *scopes) separate(x, y scoped, when trips) bool {
	return s.covers(scoped{x.in, y.apart}, when) || s.covers(scoped{y.in, x.apart}, when)
}

func (s *scopes) covers(lists scoped, when trips) bool {
	if lists.in == 0 || lists.apart == 0 {
		return false
	}
	verdict, known := s.verdicts[scopeQuery{lists, when}]
	if known {
		return verdict
	}
	covered := map[string]bool{} // by domain
	for _, in := range s.lists[lists.in] {
		others, seen := covered[in.domain]
		covered[in.domain] = (others || !seen) && in.entry >= 0 && (when == oneTrip || !in.repeats) && slices.Contains(s.lists[lists.apart], in)
	}
	for _, all := range covered {
		verdict = verdict || all
	}
	s.verdicts[scopeQuery{lists, when}] = verdict
	return verdict
}

// scopeReader parses each list once.
type scopeReader struct {
	*Analysis
	entries map[string]int32 // by scope
	indexes map[string]int32 // by the text of a list
	node    llvmir.Function
}

func (a *Analysis) readScopes() {
	if !strings.Contains(a.ir.String(), scopeDeclaration) {
		return
	}
	r := scopeReader{Analysis: a, entries: map[string]int32{}, indexes: map[string]int32{"": 0}}
	for i := range a.ir.Instrs {
		if site, _ := a.ir.CallSite(&a.ir.Instrs[i]); site.Name == scopeDeclaration && !site.Args.Empty() {
			r.noteEntry(int32(i), a.ir.Text(site.Args.End-1))
		}
	}
	a.scopes = scopes{lists: [][]scope{nil}, verdicts: map[scopeQuery]bool{}}
	for i := range int32(len(a.instrs)) {
		if len(a.touchesOf(i)) > 0 {
			a.instrs[i].scoped = scoped{r.listOf(i, "!alias.scope"), r.listOf(i, "!noalias")}
		}
	}
}

func (r *scopeReader) noteEntry(instr int32, list string) {
	span, _ := r.ir.Module.Metadata(list)
	for _, name := range members(r.ir.Module.Text(span)) {
		if _, again := r.entries[name]; again {
			r.entries[name] = enteredTwice
		} else {
			r.entries[name] = instr
		}
	}
}

// members splits the text of a list such as "!{!4, !7}".
func members(list string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(list, "!"), func(c rune) bool { return strings.ContainsRune("{}, \t\r\n", c) })
}

func (r *scopeReader) listOf(instr int32, attachment string) int32 {
	text := r.ir.Attachment(&r.ir.Instrs[instr], attachment)
	if len(text) > maxScopes*len("!1234567, ") {
		return 0
	}
	index, known := r.indexes[text]
	if !known {
		index = int32(len(r.scopes.lists))
		r.indexes[text], r.scopes.lists = index, append(r.scopes.lists, r.parseList(text))
	}
	for _, s := range r.scopes.lists[index] {
		if s.entry >= 0 && !r.isEnteredFor(s.entry, instr) {
			return 0
		}
	}
	return index
}

func (r *scopeReader) isEnteredFor(entry, instr int32) bool {
	nest, err := r.ir.Graph.Nest()
	if err != nil || !r.ir.Precedes(entry, instr) {
		return false
	}
	loop, at := nest.LoopOf[r.ir.Instrs[entry].Block], nest.Index[r.ir.Instrs[instr].Block]
	return loop == graph.None || nest.Loops[loop].First <= at && at < nest.Loops[loop].End
}

// parseList returns nothing unless it understands every member.
func (r *scopeReader) parseList(text string) []scope {
	var list []scope
	m := r.ir.Module
	for _, name := range members(text) {
		span, ok := m.Metadata(name)
		if !ok || len(list) == maxScopes || m.Lex(span, &r.node) != nil || len(r.node.Tokens) == 0 {
			return nil
		}
		closer := r.node.Tokens[len(r.node.Tokens)-1]
		if closer.Kind != '}' {
			return nil
		}
		_, rest := r.node.Cut(r.node.Inside(closer.Match))
		domain, _ := r.node.Cut(rest)
		s := scope{name: name, domain: r.node.Source(domain), entry: llvmir.None}
		if entry, entered := r.entries[name]; entered && entry >= 0 {
			s.entry, s.repeats = entry, r.repeats(value(entry))
		}
		list = append(list, s)
	}
	return list
}
