package llvmir

import (
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// Form says how an intrinsic names its tiles.
type Form uint8

const (
	// Virtual takes shapes and x86_amx values. Its name ends in ".internal".
	Virtual Form = iota
	// Fixed takes the numbers of registers.
	Fixed
	// FixedImmediateRow is a Fixed row instruction whose row is a constant. LLVM 22 added it; Fixed does the same in every version.
	FixedImmediateRow
	// CastToTile and CastToVector have no Mnemonic. Their names end in the vector's type.
	CastToTile
	CastToVector
)

// Intrinsic is an AMX intrinsic of LLVM 19 to 23.
type Intrinsic struct {
	Mnemonic tileir.Mnemonic
	Form     Form
}

const (
	x86Prefix     = "llvm.x86."
	virtualSuffix = ".internal"
	castToTile    = x86Prefix + "cast.vector.to.tile"
	castToVector  = x86Prefix + "cast.tile.to.vector"
)

// stems has the instructions whose intrinsics are not simply named after them.
var stems = map[tileir.Mnemonic]string{
	tileir.TILELOADD: "tileloadd64", tileir.TILELOADDT1: "tileloaddt164", tileir.TILELOADDRS: "tileloaddrs64",
	tileir.TILELOADDRST1: "tileloaddrst164", tileir.TILESTORED: "tilestored64",
}

var intrinsicNames, intrinsicsByName = func() (names [FixedImmediateRow + 1][64]string, byName map[string]Intrinsic) {
	byName = map[string]Intrinsic{}
	for m := tileir.Mnemonic(1); m.String() != ""; m++ {
		stem, special := stems[m]
		if !special {
			stem = strings.ToLower(m.String())
		}
		names[Fixed][m] = x86Prefix + stem
		if m.Op().HasShape() {
			names[Virtual][m] = x86Prefix + stem + virtualSuffix
		}
		if m.Op() == tileir.Row {
			names[FixedImmediateRow][m] = x86Prefix + stem + "i"
		}
		for form := range names {
			byName[names[form][m]] = Intrinsic{m, Form(form)}
		}
	}
	delete(byName, "")
	byName[x86Prefix+"ldtilecfg"+virtualSuffix] = Intrinsic{tileir.LDTILECFG, Fixed}
	return names, byName
}()

// FindIntrinsic looks up the name of a function, given without its @.
func FindIntrinsic(name string) (Intrinsic, bool) {
	switch {
	case !strings.HasPrefix(name, x86Prefix):
		return Intrinsic{}, false
	case strings.HasPrefix(name, castToTile):
		return Intrinsic{Form: CastToTile}, true
	case strings.HasPrefix(name, castToVector):
		return Intrinsic{Form: CastToVector}, true
	}
	intrinsic, ok := intrinsicsByName[name]
	return intrinsic, ok
}

// IsUnknownAMX reports whether a name is that of an AMX intrinsic that the table lacks, like the transposes of LLVM 20 and 21.
func IsUnknownAMX(name string) bool {
	stem, isX86 := strings.CutPrefix(name, x86Prefix)
	if _, known := FindIntrinsic(name); known || !isX86 {
		return false
	}
	for _, family := range [...]string{"t2rpntlv", "tt", "tconj", "tdp", "tile", "tcvt", "tcmm", "tmm"} {
		if strings.HasPrefix(stem, family) {
			return true
		}
	}
	return strings.HasSuffix(stem, virtualSuffix)
}

// IsCast reports whether the intrinsic converts between a tile and a vector.
func (i Intrinsic) IsCast() bool { return i.Form >= CastToTile }

// Name returns the name, without its @, of an intrinsic that is no cast.
func (i Intrinsic) Name() string { return intrinsicNames[i.Form][i.Mnemonic] }

// Result returns the result type of an intrinsic that is no cast.
func (i Intrinsic) Result() string {
	switch i.Mnemonic {
	case tileir.TILEMOVROW:
		return "<16 x i32>"
	case tileir.TCVTROWD2PS:
		return "<16 x float>"
	case tileir.TCVTROWPS2BF16H, tileir.TCVTROWPS2BF16L:
		return "<32 x bfloat>"
	case tileir.TCVTROWPS2PHH, tileir.TCVTROWPS2PHL:
		return "<32 x half>"
	}
	if i.Form == Virtual && i.Mnemonic.Op().MakesTile() {
		return TileType
	}
	return "void"
}

var parameters = map[tileir.Op]struct{ virtual, fixed string }{
	tileir.Zero:  {"i16, i16", "i8"},
	tileir.Load:  {"i16, i16, ptr, i64", "i8, ptr, i64"},
	tileir.Dot:   {"i16, i16, i16, x86_amx, x86_amx, x86_amx", "i8, i8, i8"},
	tileir.Store: {"i16, i16, ptr, i64, x86_amx", "i8, ptr, i64"},
	tileir.Row:   {"i16, i16, x86_amx, i32", "i8, i32"},
}

// Declaration returns the line that declares an intrinsic that is no cast. LLVM adds the attributes itself.
func (i Intrinsic) Declaration() string {
	params := parameters[i.Mnemonic.Op()].fixed
	switch {
	case i.Form == Virtual:
		params = parameters[i.Mnemonic.Op()].virtual
	case i.Mnemonic == tileir.LDTILECFG || i.Mnemonic == tileir.STTILECFG:
		params = "ptr"
	}
	return "declare " + i.Result() + " @" + i.Name() + "(" + params + ")\n"
}

// IntrinsicSet is a set of intrinsics that are no casts. The zero value is empty.
type IntrinsicSet [FixedImmediateRow + 1]uint64

// Add adds an intrinsic.
func (s *IntrinsicSet) Add(i Intrinsic) { s[i.Form] |= 1 << i.Mnemonic }

// Union adds all of another set.
func (s *IntrinsicSet) Union(other IntrinsicSet) {
	for form := range s {
		s[form] |= other[form]
	}
}

// All yields the members in a fixed order.
func (s IntrinsicSet) All() iter.Seq[Intrinsic] {
	return func(yield func(Intrinsic) bool) {
		for form, mnemonics := range s {
			for m := tileir.Mnemonic(0); mnemonics>>m != 0; m++ {
				if mnemonics>>m&1 != 0 && !yield(Intrinsic{m, Form(form)}) {
					return
				}
			}
		}
	}
}

// Declare appends the declarations that the module lacks.
func (m *Module) Declare(edits *Edits, needed IntrinsicSet) {
	var missing string
	for intrinsic := range needed.All() {
		if _, declared := m.FindFunction(intrinsic.Name()); !declared {
			missing += intrinsic.Declaration()
		}
	}
	if missing != "" {
		edits.Insert(int32(len(m.File.Text)), "\n"+missing)
	}
}

// Undeclare removes a declaration, and the comment that LLVM prints above it.
func (m *Module) Undeclare(edits *Edits, s Symbol) {
	if above, ok := strings.CutSuffix(m.File.Text[:s.Start], "\n"); ok {
		if start := strings.LastIndexByte(above, '\n') + 1; strings.HasPrefix(above[start:], "; Function Attrs:") {
			s.Start = int32(start)
		}
	}
	edits.Replace(s.Span, "")
}
