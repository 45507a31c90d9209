package reason

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

func TestPeakAgreesWithCounting(t *testing.T) {
	const end = 200
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 40 {
		p := &program.Program{Shapes: make([]program.Shape, 3), Values: make([]program.ValueInfo, size)}
		var live [3][2 * end]int
		for v := range p.Values {
			info := &p.Values[v]
			info.Shape = program.ShapeID(random.IntN(3))
			for from := program.Pos(random.IntN(end)); from < end; from += 30 + program.Pos(random.IntN(end)) {
				r := program.Range{From: from, To: from + 1 + program.Pos(random.IntN(29))}
				info.Ranges = append(info.Ranges, r)
				for at := r.From; at < r.To; at++ {
					live[info.Shape][at]++
				}
			}
		}
		pressure := newPressure(p)
		for v, info := range p.Values {
			most := 0
			for _, r := range info.Ranges {
				for at := r.From; at < r.To; at++ {
					most = max(most, live[info.Shape][at])
				}
			}
			require.Equal(t, most, pressure.peak(program.Value(v)))
		}
	}
}
