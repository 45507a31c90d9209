package reason

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

// pressure counts the live tiles of each shape.
type pressure struct {
	p        *program.Program
	profiles []profile // by shape
	peaks    []int32   // by value; 0 until asked for
}

// profile is how many tiles are live from each of some positions to the next.
type profile struct {
	from []program.Pos
	// most is a binary tree of maxima, whose second half is the counts.
	most []int32
}

func newPressure(p *program.Program) *pressure {
	profiles := make([]profile, len(p.Shapes))
	eachRange := func(visit func(*profile, program.Range)) {
		for v := range p.Values {
			for _, r := range p.Values[v].Ranges {
				visit(&profiles[p.Values[v].Shape], r)
			}
		}
	}
	eachRange(func(shape *profile, r program.Range) { shape.from = append(shape.from, r.From, r.To) })
	for i := range profiles {
		slices.Sort(profiles[i].from)
		profiles[i].from = slices.Compact(profiles[i].from)
		profiles[i].most = make([]int32, 2*len(profiles[i].from))
	}
	eachRange(func(shape *profile, r program.Range) {
		shape.most[shape.leaf(r.From)]++
		shape.most[shape.leaf(r.To)]--
	})
	for _, shape := range profiles {
		for i := len(shape.from) + 1; i < len(shape.most); i++ {
			shape.most[i] += shape.most[i-1]
		}
		for i := len(shape.from) - 1; i > 0; i-- {
			shape.most[i] = max(shape.most[2*i], shape.most[2*i+1])
		}
	}
	return &pressure{p: p, profiles: profiles, peaks: make([]int32, len(p.Values))}
}

func (p *profile) leaf(at program.Pos) int {
	i, _ := slices.BinarySearch(p.from, at)
	return len(p.from) + i
}

// peak returns the most tiles of a value's shape that are live at once during its life, itself included.
func (p *pressure) peak(v program.Value) int {
	if info := &p.p.Values[v]; p.peaks[v] == 0 {
		shape := &p.profiles[info.Shape]
		for _, r := range info.Ranges {
			for first, end := shape.leaf(r.From), shape.leaf(r.To); first < end; first, end = (first+1)/2, end/2 {
				p.peaks[v] = max(p.peaks[v], shape.most[first], shape.most[end-1])
			}
		}
	}
	return int(p.peaks[v])
}
