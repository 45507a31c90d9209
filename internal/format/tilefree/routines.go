// Package tilefree knows which library routines and which inline assembly leave the tile unit alone.
// It knows no format. What is not in its tables is taken to wipe the tiles and the config.
package tilefree

import "strings"

// Traits describes a tile-free routine. None takes a callback, or allocates memory that its caller gets.
type Traits struct {
	// Builtin says that a program may give the name to a function of its own, as it does with -fno-builtin.
	// The other names are reserved for the compiler and the C library.
	Builtin bool
	// Math says that it takes a floating-point number, and no pointer but those that it writes through.
	Math bool
	// Writes has bit i set if the routine writes through its argument i.
	Writes uint8
	// SetsErrno says that it may write errno, and Global that it may write other memory of the library's.
	SetsErrno, Global bool
	// MayStop says that it may end the process.
	MayStop bool
}

// WritesMemory reports whether the routine may write any memory.
func (t Traits) WritesMemory() bool { return t.Writes != 0 || t.SetsErrno || t.Global }

// Routine returns the traits of the routine with a symbol name, if that is tile-free.
func Routine(name string) (Traits, bool) {
	traits, ok := routines[name]
	return traits, ok
}

const (
	first = 1 << iota
	second
	third
)

var routines = func() map[string]Traits {
	table := map[string]Traits{}
	// add enters every name that has one word from each list.
	add := func(traits Traits, lists ...string) {
		names := []string{""}
		for _, list := range lists {
			var longer []string
			for word := range strings.FieldsSeq(list) {
				for _, name := range names {
					longer = append(longer, name+strings.TrimPrefix(word, "-"))
				}
			}
			names = longer
		}
		for _, name := range names {
			table[name] = traits
		}
	}

	const precisions = "- f l f128"
	add(Traits{Builtin: true, Math: true}, "ceil copysign fabs floor fmax fmin nearbyint rint round roundeven trunc "+
		"fmaximum fminimum fmaximum_num fminimum_num", precisions)
	add(Traits{Builtin: true, Math: true, SetsErrno: true}, "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 "+
		"fdim fma fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 logb lrint lround nextafter nexttoward "+
		"pow remainder scalbln scalbn sin sinh sqrt tan tanh tgamma y0 y1 yn", precisions)
	add(Traits{Builtin: true, Math: true, SetsErrno: true, Global: true}, "lgamma", precisions) // sets signgam
	add(Traits{Builtin: true, Math: true, Writes: second}, "frexp modf", precisions)
	add(Traits{Builtin: true, Math: true, SetsErrno: true, Writes: third}, "remquo", precisions)
	add(Traits{Builtin: true, Math: true, SetsErrno: true, Writes: second | third}, "sincos", precisions)
	add(Traits{Builtin: true}, "abs labs llabs ffs ffsl ffsll")
	add(Traits{}, "__fpclassify __isinf __isnan __finite __signbit", precisions)
	add(Traits{}, "__errno_location")

	const writers = "memcpy memmove mempcpy memset stpcpy stpncpy strcat strcpy strlcat strlcpy strncat strncpy"
	add(Traits{Builtin: true, Writes: first}, writers+" bzero memccpy wmemcpy wmemmove wmemset")
	add(Traits{Builtin: true, Writes: second}, "bcopy")
	add(Traits{Writes: first, MayStop: true}, "__", writers, "_chk") // as _FORTIFY_SOURCE calls them
	add(Traits{Builtin: true}, "bcmp memchr memcmp memmem memrchr strcasecmp strchr strchrnul strcmp strcspn strlen "+
		"strncasecmp strncmp strnlen strpbrk strrchr strspn strstr")

	const integers, floats = "si di ti", "hf bf sf df xf tf"
	add(Traits{}, "__", "ashl ashr lshr mul div mod udiv umod", integers, "3")
	add(Traits{}, "__", "clz ctz ffs parity popcount bswap neg cmp ucmp", integers, "2")
	add(Traits{Writes: third}, "__", "mulo divmod udivmod", integers, "4")
	add(Traits{}, "__", "add sub mul div", floats, "3")
	add(Traits{}, "__", "neg eq ne lt le gt ge unord powi", floats, "2")
	add(Traits{}, "__", "extend trunc", floats, floats, "2")
	add(Traits{}, "__", "fix fixuns", floats, integers)
	add(Traits{}, "__", "float floatun", integers, floats)
	add(Traits{}, "__", "mul div", "hc sc dc xc", "3")
	add(Traits{Writes: first}, "__", "mul div", "tc3") // the result is returned in memory
	add(Traits{}, "__gnu_f2h_ieee __gnu_h2f_ieee __tls_get_addr")

	// These end the process, so nothing looks at the tile unit afterwards. They keep a helper with an assertion tile-free.
	add(Traits{Builtin: true, MayStop: true}, "abort")
	add(Traits{MayStop: true}, "__assert_fail __stack_chk_fail _ZSt21__glibcxx_assert_failPKciS0_S0_")
	add(Traits{MayStop: true}, "__asan_report_", "load store", "1 2 4 8 16 _n")
	return table
}()
