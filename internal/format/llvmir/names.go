package llvmir

import (
	"encoding/hex"
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// Definition is what a local name stands for. A block has no Instr, and a parameter has neither field.
type Definition struct {
	Instr int32
	Block graph.Node
}

// Lookup finds a local name, given with its %.
func (f *Function) Lookup(name string) (Definition, bool) {
	if index := *f.locals.slot(Unquote(name[1:])); index != 0 {
		return f.locals.entries[index-1].Definition, true
	}
	return Definition{}, false
}

// names is a hash table of local names. Names that end in neighbouring numbers get neighbouring
// slots, so that a walk through a huge function stays in the processor's cache, which a map does not.
type names struct {
	numbered []int32 // the slots of the names that are small numbers, as most are
	hashed   int     // how many other names there are
	seed     maphash.Seed
	slots    []int32 // an index in entries plus 1, or 0; the length is a power of two
	entries  []namedDefinition
}

type namedDefinition struct {
	name string
	Definition
}

func (n *names) reset(likely int) {
	n.seed, n.entries, n.hashed = maphash.MakeSeed(), scratch.Grow(n.entries[:0], likely), 0
	n.numbered = append(n.numbered[:0], make([]int32, 4*likely)...)
	n.resize(0)
}

func (n *names) resize(count int) {
	n.slots = append(n.slots[:0], make([]int32, 4*runLength<<bits.Len(uint(count/runLength)))...)
	for i, entry := range n.entries {
		*n.slot(entry.name) = int32(i + 1)
	}
}

// numberOf returns the value of a name that is a number.
func numberOf(name string) (number int, ok bool) {
	const longest = 18
	for i := range len(name) {
		digit := name[i] - '0'
		if digit > 9 {
			return 0, false
		}
		number = number*10 + int(digit)
	}
	return number, name != "" && len(name) <= longest
}

// runLength is how many names that differ only in their last digit share a cache line.
const runLength = 16

// slot returns the slot that has name, or the empty one where it belongs.
func (n *names) slot(name string) *int32 {
	if number, ok := numberOf(name); ok && number < len(n.numbered) {
		return &n.numbered[number]
	}
	stem, last := name, byte(0)
	if end := len(name) - 1; end >= 0 && isNumber(name[end:]) {
		stem, last = name[:end], name[end]
	}
	hash := maphash.String(n.seed, stem)
	at := hash&^(runLength-1) | (hash+uint64(last))%runLength
	for step := hash>>32 | 1; ; at += step {
		if slot := &n.slots[at&uint64(len(n.slots)-1)]; *slot == 0 || n.entries[*slot-1].name == name {
			return slot
		}
	}
}

// add reports whether the name is new.
func (n *names) add(name string, definition Definition) bool {
	if number, ok := numberOf(name); !ok || number >= len(n.numbered) {
		if n.hashed++; 2*n.hashed > len(n.slots) {
			n.resize(max(n.hashed, len(n.numbered)/4))
		}
	}
	slot := n.slot(name)
	if *slot != 0 {
		return false
	}
	n.entries = append(n.entries, namedDefinition{name, definition})
	*slot = int32(len(n.entries))
	return true
}

// Unquote gives every spelling of a name the same form.
func Unquote(name string) string {
	if len(name) < 2 || name[0] != '"' {
		return name
	}
	return unescape(name)
}

func unescape(name string) string {
	var plain strings.Builder
	for rest := name[1 : len(name)-1]; rest != ""; {
		if escaped, ok := strings.CutPrefix(rest, `\`); ok && len(escaped) >= 2 {
			if b, err := hex.DecodeString(escaped[:2]); err == nil {
				plain.Write(b)
				rest = escaped[2:]
				continue
			}
		}
		plain.WriteByte(rest[0])
		if strings.HasPrefix(rest, `\\`) {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	if isNumber(plain.String()) { // %"5" is not %5
		return `"` + plain.String() + `"`
	}
	return plain.String()
}

func isNumber(name string) bool {
	for i := range len(name) {
		if name[i] < '0' || name[i] > '9' {
			return false
		}
	}
	return name != ""
}
