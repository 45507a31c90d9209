package builder

import "fmt"

// Relation compares two integers. Its values are x86 condition codes.
type Relation uint8

// The relations. Below and Above are unsigned, and Less and Greater signed.
const (
	Below          Relation = 2
	AboveOrEqual   Relation = 3
	Equal          Relation = 4
	NotEqual       Relation = 5
	BelowOrEqual   Relation = 6
	Above          Relation = 7
	Less           Relation = 12
	GreaterOrEqual Relation = 13
	LessOrEqual    Relation = 14
	Greater        Relation = 15
)

var relations = [...]struct {
	operator, predicate string
	mirror              Relation // holds between y and x
}{
	Below: {"<u", "ult", Above}, AboveOrEqual: {">=u", "uge", BelowOrEqual},
	Equal: {"==", "eq", Equal}, NotEqual: {"!=", "ne", NotEqual},
	BelowOrEqual: {"<=u", "ule", AboveOrEqual}, Above: {">u", "ugt", Below},
	Less: {"<", "slt", Greater}, GreaterOrEqual: {">=", "sge", LessOrEqual},
	LessOrEqual: {"<=", "sle", GreaterOrEqual}, Greater: {">", "sgt", Less},
}

func (r Relation) exists() bool { return int(r) < len(relations) && relations[r].mirror != 0 }

// String returns the operator, with a u after it if it is unsigned.
func (r Relation) String() string {
	if r.exists() {
		return relations[r].operator
	}
	return fmt.Sprintf("Relation(%d)", uint8(r))
}

// holds relies on each odd condition code being the opposite of the one before it.
func (r Relation) holds(x, y int64) bool {
	even := [...]bool{Below: uint64(x) < uint64(y), Equal: x == y, BelowOrEqual: uint64(x) <= uint64(y), Less: x < y, LessOrEqual: x <= y}
	return even[r&^1] != (r&1 == 1)
}
