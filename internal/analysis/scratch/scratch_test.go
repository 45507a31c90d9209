package scratch

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSlicesAreApartZeroedAndReused(t *testing.T) {
	var a Arena
	use := func() {
		a.Reset()
		first, second := Make[int](&a, 3), Repeat(&a, 7, 2)
		if first[2] != 0 || cap(first) != 3 || second[0] != 7 {
			t.Fatal(first, second)
		}
		first[2] = 1
	}
	use()
	assert.Zero(t, testing.AllocsPerRun(5, use))
}

func TestMapKeepsTheLastValueOfEachKey(t *testing.T) {
	var arena Arena
	var m Map[[2]int32, int]
	assert.False(t, m.Has([2]int32{}))
	for i := range 3000 {
		m.Put(&arena, [2]int32{int32(i % 1000)}, i)
	}
	for key := range 1100 {
		value, found := m.Get([2]int32{int32(key)})
		assert.Equal(t, key < 1000, found)
		assert.True(t, !found || value == 2000+key)
	}
}
