// Package scratch lets the working arrays of one function be used again for the next.
// A file of many small functions then stays in the cache, and gives the collector little to do.
package scratch

import "reflect"

// Arena hands out slices until it is Reset. It serves one goroutine. A nil Arena allocates as make does.
type Arena struct {
	pools  []resetter
	byType map[uintptr]resetter // by the address of the element type's descriptor
	// recent is a direct-mapped cache of byType, which a small function would spend a twentieth of its time in.
	recent [256]resetter
}

type resetter interface{ reset() }

type pool[T any] struct{ used []T }

func (p *pool[T]) reset() {
	clear(p.used)
	p.used = p.used[:0]
}

// Reset takes back every slice.
func (a *Arena) Reset() {
	for _, p := range a.pools {
		p.reset()
	}
}

// Make returns n zeroed elements.
func Make[T any](a *Arena, n int) []T {
	if a == nil {
		return make([]T, n)
	}
	p := poolOf[T](a)
	if cap(p.used)-len(p.used) < n {
		p.used = make([]T, 0, 2*cap(p.used)+n)
	}
	start := len(p.used)
	p.used = p.used[:start+n]
	return p.used[start : start+n : start+n]
}

// Reserve returns an empty slice with room for n elements.
func Reserve[T any](a *Arena, n int) []T { return Make[T](a, n)[:0] }

// Grow is [slices.Grow] for large arrays: it leaves the new capacity untouched, so that only the pages in use are ever faulted in.
func Grow[S ~[]T, T any](s S, n int) S {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make(S, 0, max(len(s)+n, 2*cap(s))), s...)
}

// Repeat returns n copies of a value.
func Repeat[T any](a *Arena, value T, n int) []T {
	s := Make[T](a, n)
	for i := range s {
		s[i] = value
	}
	return s
}

func poolOf[T any](a *Arena) *pool[T] {
	id := reflect.ValueOf(reflect.TypeFor[T]()).Pointer()
	const descriptorAlignment = 32
	cached := &a.recent[id/descriptorAlignment%uintptr(len(a.recent))]
	if p, hit := (*cached).(*pool[T]); hit {
		return p
	}
	p, known := a.byType[id].(*pool[T])
	if !known {
		if a.byType == nil {
			a.byType = map[uintptr]resetter{}
		}
		p = new(pool[T])
		a.pools, a.byType[id] = append(a.pools, p), p
	}
	*cached = p
	return p
}

// New returns a pointer to a copy of a value.
func New[T any](a *Arena, value T) *T {
	p := &Make[T](a, 1)[0]
	*p = value
	return p
}

// Room is [slices.Grow], but grows into the arena.
func Room[T any](a *Arena, s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(Reserve[T](a, len(s)+max(n, len(s), 4)), s...)
}

// Append is the built-in append, but grows into the arena.
func Append[T any](a *Arena, s []T, value T) []T {
	if len(s) == cap(s) {
		s = Room(a, s, 1)
	}
	return append(s, value)
}

// AppendAll is Append for several values.
func AppendAll[T any](a *Arena, s, values []T) []T { return append(Room(a, s, len(values)), values...) }
