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
	if index := *f.locals.slot(Unquote(name[1:]), false); index != 0 {
		return f.locals.entries[index-1].Definition, true
	}
	return Definition{}, false
}

// names is a hash table of local names. Compilers make names unique with a counter, so a name first tries the slots of
// the number in it. A walk through a huge function then stays in the processor's cache, which it does not with a map.
type names struct {
	numbered []int32 // the slots of the names that are small numbers, as most are
	hashed   int     // how many other names there are
	seed     maphash.Seed
	slots    []slot // the length is a power of two
	entries  []namedDefinition
}

type slot struct {
	entry int32  // an index in entries plus 1, or 0
	tag   uint32 // spares a look at the entry for most other names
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
	n.slots = append(n.slots[:0], make([]slot, 2<<bits.Len(uint(count|nearSlots)))...)
	for i, entry := range n.entries {
		*n.slot(entry.name, true) = int32(i + 1)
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

// nearSlots is how many slots a name tries before it goes by a hash that no input can foresee.
const nearSlots = 4

// slot returns the slot that has name, or the empty one where it belongs, which it marks for the name if it is to be filled.
func (n *names) slot(name string, toFill bool) *int32 {
	if number, ok := numberOf(name); ok && number < len(n.numbered) {
		return &n.numbered[number]
	}
	at, tag := homeOf(name)
	for tries, step := 1, uint64(1); ; tries, at = tries+1, at+step {
		s := &n.slots[at&uint64(len(n.slots)-1)]
		if s.entry == 0 && toFill {
			s.tag = tag
		}
		if s.entry == 0 || s.tag == tag && n.entries[s.entry-1].name == name {
			return &s.entry
		}
		if tries == nearSlots {
			hash := maphash.String(n.seed, name)
			at, step = hash, hash>>32|1
		}
	}
}

// homeOf returns the first slot to try for a name, by the largest number in it, and a quick hash.
func homeOf(name string) (home uint64, tag uint32) {
	const oddMultiplier, leastCounter = 0x9e3779b1, 64 // smaller numbers are in too many names
	var number, largest uint64
	for i := range len(name) {
		tag = bits.RotateLeft32(tag, 5) + uint32(name[i])
		number = number*10 + uint64(name[i]-'0')
		if name[i]-'0' > 9 {
			number = 0
		}
		largest = max(largest, number)
	}
	tag *= oddMultiplier
	if largest < leastCounter {
		return uint64(bits.RotateLeft32(tag, 16)), tag
	}
	return 2*largest + uint64(tag>>29), tag
}

// add reports whether the name is new.
func (n *names) add(name string, definition Definition) bool {
	if number, ok := numberOf(name); !ok || number >= len(n.numbered) {
		if n.hashed++; 2*n.hashed > len(n.slots) {
			n.resize(max(n.hashed, len(n.numbered)/4))
		}
	}
	slot := n.slot(name, true)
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
