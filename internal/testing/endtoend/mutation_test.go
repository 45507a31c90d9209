package endtoend

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// mutation changes a function at a line that matches its pattern. It returns nil if it cannot.
type mutation struct {
	name    string
	pattern string
	apply   func(lines []string, at int, random *rand.Rand) []string
}

func drop(count int) func([]string, int, *rand.Rand) []string {
	return func(lines []string, at int, _ *rand.Rand) []string { return slices.Delete(lines, at, at+count) }
}

func rewrite(pattern, replacement string) func([]string, int, *rand.Rand) []string {
	return func(lines []string, at int, _ *rand.Rand) []string {
		lines[at] = regexp.MustCompile(pattern).ReplaceAllString(lines[at], replacement)
		return lines
	}
}

func renumber(pattern string, change func(int, *rand.Rand) int) func([]string, int, *rand.Rand) []string {
	return func(lines []string, at int, random *rand.Rand) []string {
		places := regexp.MustCompile(pattern).FindAllStringSubmatchIndex(lines[at], -1)
		if places == nil {
			return nil
		}
		place := places[random.IntN(len(places))]
		n, _ := strconv.Atoi(lines[at][place[2]:place[3]])
		lines[at] = lines[at][:place[2]] + strconv.Itoa(change(n, random)) + lines[at][place[3]:]
		return lines
	}
}

// mutate returns a mutant of a function, or "" if the mutation finds no place in it.
func (m mutation) mutate(function string, random *rand.Rand) string {
	lines, pattern := strings.Split(function, "\n"), regexp.MustCompile(m.pattern)
	var places []int
	for i, line := range lines {
		if pattern.MatchString(line) {
			places = append(places, i)
		}
	}
	if places == nil {
		return ""
	}
	if mutant := strings.Join(m.apply(lines, places[random.IntN(len(places))], random), "\n"); mutant != function {
		return mutant
	}
	return ""
}

// tally counts mutants by the name of their mutation.
type tally struct {
	sync.Mutex
	rejected, accepted map[string]int
}

func newTally() *tally { return &tally{rejected: map[string]int{}, accepted: map[string]int{}} }

func (c *tally) add(m mutation, accepted bool) {
	c.Lock()
	defer c.Unlock()
	if accepted {
		c.accepted[m.name]++
	} else {
		c.rejected[m.name]++
	}
}

// assertEachWasRejected catches a mutation whose pattern no longer fits the output.
func (c *tally) assertEachWasRejected(t *testing.T, mutations []mutation) {
	for _, m := range mutations {
		t.Logf("%s: %d rejected, %d accepted", m.name, c.rejected[m.name], c.accepted[m.name])
		assert.Positive(t, c.rejected[m.name], m.name)
	}
}
