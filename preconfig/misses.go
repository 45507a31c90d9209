package preconfig

// How often a guard finds the wrong config is an estimate. It steers the placing of spills and feeds the reports;
// no result is right or wrong because of it.
//
// A guard misses for three reasons. No config is loaded: that happens at most once for each call that
// wipes one, and once for the function. A run-time shape has changed: that is taken to be rare.
// Or another point on the same path loads other constants: two such points in a loop undo
// each other on every trip. Points on paths that exclude each other are not held against each other,
// since a loop usually takes the same one throughout.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// changeRate is the assumed share of comparisons that find another shape, where nothing says more.
const changeRate = 1.0 / 16

// history describes the forward paths to a place.
type history struct {
	unloaded float32 // the share of them without a config
	// For each register, the point that most often set its entry last, and on which share of the paths.
	writer [palette.Tiles]int32 // 1 + an index into points
	share  [palette.Tiles]float32
}

// join adds the paths of another history, which are a share of all.
func (h *history) join(other *history, share float32) {
	h.unloaded += other.unloaded * share
	for r, writer := range other.writer {
		switch added := other.share[r] * share; {
		case writer == h.writer[r]:
			h.share[r] += added
		case added > h.share[r]:
			h.writer[r], h.share[r] = writer, added
		}
	}
}

type missEstimator struct {
	*placer
	entries   []float64 // by loop: how often it starts
	wipes     []float64 // by loop: how often a call inside it wipes the config
	unloads   []float64 // by loop: how often it can be without a config
	pointNode []decision.Node
}

func (p *placer) estimateMisses() {
	guards := false
	for i := range p.points {
		guards = guards || p.points[i].action == guard
	}
	if !guards {
		return
	}
	m := missEstimator{placer: p, pointNode: scratch.Make[decision.Node](p.Memory, len(p.points))}
	m.surveyLoops()
	before := scratch.Make[history](p.Memory, len(p.Blocks))
	before[0].unloaded = 1
	for b := range int32(len(p.Blocks)) {
		block, after := &p.Blocks[b], before[b]
		if p.IsHeader(b) {
			after.unloaded = max(after.unloaded, float32(min(m.wipes[block.Loop]/block.Freq, 1)))
		}
		m.pass(b, &after)
		for _, e := range block.Succs {
			edge, arriving := &p.Edges[e], after
			if m.pass(p.EdgeNode(e), &arriving); !edge.IsBack() {
				before[edge.To].join(&arriving, float32(min(edge.Freq/m.entering(edge.To), 1)))
			}
		}
	}
}

// entering returns how often a block is reached other than by a back edge.
func (m *missEstimator) entering(b int32) float64 {
	if !m.IsHeader(b) {
		return m.Blocks[b].Freq
	}
	return m.entries[m.Blocks[b].Loop]
}

func (m *missEstimator) surveyLoops() {
	m.entries = scratch.Make[float64](m.Memory, len(m.Loops))
	m.wipes, m.unloads = scratch.Make[float64](m.Memory, len(m.Loops)), scratch.Make[float64](m.Memory, len(m.Loops))
	for i := range m.Ops {
		if block := &m.Blocks[m.Ops[i].Block]; m.Ops[i].Kind == program.Wipe && block.Loop != none {
			m.wipes[block.Loop] += block.Freq
		}
	}
	for l := len(m.Loops) - 1; l >= 0; l-- {
		if parent := m.Loops[l].Parent; parent != none {
			m.wipes[parent] += m.wipes[l]
		}
	}
	for l, loop := range m.Loops {
		for _, e := range m.Blocks[loop.First].Preds {
			if !m.Edges[e].IsBack() {
				m.entries[l] += m.Edges[e].Freq
			}
		}
		m.unloads[l] = m.wipes[l] + min(m.entries[l], m.unloadsIn(loop.Parent))
	}
}

func (m *missEstimator) unloadsIn(loop int32) float64 {
	if loop == none {
		return 1
	}
	return m.unloads[loop]
}

func (m *missEstimator) pass(n decision.Node, h *history) {
	steps, next := m.Code[n], m.firstPoint[n]
	for i := range steps {
		if next < m.firstPoint[n+1] && int(m.points[next].step) == i {
			if m.pointNode[next] = n; m.points[next].action != skip {
				m.reach(next, h)
			}
			next++
		}
		if steps[i].Kind == decision.Wipe {
			*h = history{unloaded: 1}
		}
	}
}

// reach estimates the misses of a point, and of the earlier points that it undoes.
func (m *missEstimator) reach(index int32, h *history) {
	at, n := &m.points[index], m.pointNode[index]
	config, freq := &at.config, m.NodeFreq(n)
	if config.MayBeUnloaded {
		config.MissRate = min(float64(h.unloaded), m.unloadsIn(m.LoopOf(n))/freq)
	}
	if config.Compared != [2]decision.RegSet{} {
		config.MissRate = max(config.MissRate, changeRate)
	}
	for r := range at.needed.All() {
		if writer := h.writer[r] - 1; writer != none && constantsDiffer(m.points[writer].config.Shapes[r], config.Shapes[r]) {
			earlier, from := &m.points[writer].config, m.pointNode[writer]
			changes := min(freq*float64(h.share[r]), m.NodeFreq(from))
			config.MissRate = max(config.MissRate, min(changes/freq, 1))
			if m.shareLoop(from, n) {
				earlier.MissRate = max(earlier.MissRate, changes/m.NodeFreq(from))
			}
		}
		h.writer[r], h.share[r] = index+1, 1
	}
	h.unloaded = 0
}

func (m *missEstimator) shareLoop(a, b decision.Node) bool {
	loop := m.LoopOf(a)
	for loop != none && m.Loops[loop].Parent != none {
		loop = m.Loops[loop].Parent
	}
	return loop != none && m.InLoop(m.BlockOf(b), loop)
}

func constantsDiffer(a, b program.Shape) bool {
	for half, d := range a {
		if d != b[half] && d.IsConstant() && b[half].IsConstant() {
			return true
		}
	}
	return false
}
