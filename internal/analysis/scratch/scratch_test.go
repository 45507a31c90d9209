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
