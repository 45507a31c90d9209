package irformat

// One function after another is lifted, emitted and matched in the same memory.

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// cleared returns n zeros in the memory of s.
func cleared[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// emptied returns an empty map, which is m unless that is nil or large: clearing takes time in proportion to a map's room.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	const large = 256
	if m == nil || len(m) > large {
		return map[K]V{}
	}
	clear(m)
	return m
}

// slab hands out many short slices from a few long ones.
type slab[T any] struct{ memory []T }

// reset forgets all slices, and makes room for about n elements.
func (s *slab[T]) reset(n int) { s.memory = scratch.Grow(s.memory[:0], n) }

// open returns an empty slice with room for n elements or more. The next call must be to close.
func (s *slab[T]) open(n int) []T {
	if cap(s.memory)-len(s.memory) < n {
		s.memory = make([]T, 0, max(n, cap(s.memory)/2))
	}
	return s.memory[len(s.memory):]
}

// close keeps a slice that has been appended to since open.
func (s *slab[T]) close(used []T) []T {
	if len(used) <= cap(s.memory)-len(s.memory) {
		s.memory = s.memory[:len(s.memory)+len(used)]
	} else {
		s.memory = make([]T, 0, cap(s.memory))
	}
	return slices.Clip(used)
}

// keep returns a copy of some elements.
func (s *slab[T]) keep(elements ...T) []T { return s.close(append(s.open(len(elements)), elements...)) }
