package scratch

import "hash/maphash"

// Map is a hash table in an arena. The zero Map is empty.
type Map[K comparable, V any] struct {
	entries []entry[K, V] // a power of two, at most half of them used
	count   int
}

type entry[K comparable, V any] struct {
	key   K
	value V
	used  bool
}

var seed = maphash.MakeSeed()

// find returns the entry of a key, or the free one in which it belongs.
func (m *Map[K, V]) find(key K) *entry[K, V] {
	for i := maphash.Comparable(seed, key); ; i++ {
		e := &m.entries[i&uint64(len(m.entries)-1)]
		if !e.used || e.key == key {
			return e
		}
	}
}

// Get returns the value of a key, or the zero value and false.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	if m.count == 0 {
		return value, false
	}
	e := m.find(key)
	return e.value, e.used
}

// Has reports whether a key has a value.
func (m *Map[K, V]) Has(key K) bool {
	_, found := m.Get(key)
	return found
}

// Put sets the value of a key.
func (m *Map[K, V]) Put(a *Arena, key K, value V) {
	if 2*m.count >= len(m.entries) {
		old := m.entries
		m.entries = Make[entry[K, V]](a, max(2*len(old), 8))
		for i := range old {
			if old[i].used {
				*m.find(old[i].key) = old[i]
			}
		}
	}
	e := m.find(key)
	if !e.used {
		m.count++
	}
	*e = entry[K, V]{key, value, true}
}
