package reason

// A life is what an author thinks of as one tile: a set of values that flow into each other through phis and
// accumulation, or that one variable holds. A value that feeds several sums, as a bias does, joins at most one of them.
// Zeros are shared by all their uses, so they join no values; each step that zeroes a register belongs to the life that it starts.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/tileir"
)

// Lives groups the tiles of a function, and names them. A life is known by one of its values.
type Lives struct {
	p         *program.Program
	sets      graph.UnionFind // of tileir values
	variables []Variable      // by tileir value
	// groups is sets before the values that are live together have been joined.
	groups                graph.UnionFind
	lifeNames, groupNames []name
	// zeros has, for each tileir value that is zero on every path, a value that an instruction zeroes.
	zeros []tileir.Value
	// next has the phi or the sum that each value goes into, or several.
	next []tileir.Value
}

const several tileir.Value = -1

type name struct {
	text string
	rank rank
}

// rank says how good a name is.
type rank uint8

const (
	spelled  rank = iota + 1 // by the format
	merged                   // by the format, for a phi
	labelled                 // by the input
	declared                 // in the source
	summed                   // in the source, for a sum
)

func findLives(p *program.Program, terms Terms) *Lives {
	count := max(len(p.Func.Values), 1)
	l := &Lives{p: p, sets: graph.NewUnionFind(count), variables: make([]Variable, count), zeros: make([]tileir.Value, count)}
	l.followAliases()
	l.followFlows()
	holders := map[string]tileir.Value{}
	for v := range tileir.Value(len(p.Func.Values)) {
		if !p.Func.IsTile(v) {
			continue
		}
		variable := terms.Variable(v)
		l.variables[v] = variable
		if variable.Key == "" || l.zeros[v] != tileir.NoValue {
			continue
		}
		if holder, seen := holders[variable.Key]; seen {
			l.join(v, holder)
		}
		holders[variable.Key] = v
	}
	l.chooseNames()
	return l
}

// Of returns the life of a value.
func (l *Lives) Of(v tileir.Value) tileir.Value { return tileir.Value(l.sets.Find(int32(v))) }

// Name returns the variable that holds a value. Failing that, values that are live together get different names if they can.
func (l *Lives) Name(v tileir.Value) string {
	own, group, life := l.variables[v], l.groupNames[l.groups.Find(int32(v))], l.lifeNames[l.Of(v)]
	switch {
	case own.Key != "":
		return own.Name
	case group.rank >= min(life.rank, declared) && group.text != "":
		return group.text
	}
	return l.NameOfLife(v)
}

// NameOfLife returns the name that all values of a life share.
func (l *Lives) NameOfLife(v tileir.Value) string {
	return cmp.Or(l.lifeNames[l.Of(v)].text, l.variables[v].Name, "zero")
}

// NameOfZero names a zero after its own variable, unless it starts several tiles.
func (l *Lives) NameOfZero(z Zeroing) string {
	if own := l.variables[z.Zero]; own.Key != "" && l.next[z.Zero] != several {
		return own.Name
	}
	return l.Name(z.Starts)
}

func (l *Lives) join(a, b tileir.Value) { l.sets.Attach(int32(a), int32(b)) }

// followAliases joins the copies, and the phis that the program has resolved away, with what they stand for.
func (l *Lives) followAliases() {
	isMerged := make([]bool, len(l.zeros))
	for v := range l.p.Values {
		isMerged[l.p.Values[v].Input] = l.p.Values[v].Kind == program.Merged
	}
	alias := func(v, of tileir.Value) {
		if of != tileir.NoValue {
			l.zeros[v] = l.zeros[of]
			l.join(v, of)
		}
	}
	for b := range int32(len(l.p.Blocks)) {
		for i, param := range l.p.Input(b).Params {
			if l.p.Func.IsTile(param) && !isMerged[param] {
				alias(param, l.entering(b, i))
			}
		}
		for _, in := range l.p.Instrs(b) {
			switch in.Op {
			case tileir.Zero:
				l.zeros[in.Result] = in.Result
			case tileir.Copy:
				alias(in.Result, in.Args[0])
			}
		}
	}
}

// entering returns what a parameter gets on some edge that closes no loop.
func (l *Lives) entering(b int32, param int) tileir.Value {
	for _, e := range l.p.Blocks[b].Preds {
		if edge := &l.p.Edges[e]; !edge.IsBack() {
			return edge.Input.Args[param]
		}
	}
	return tileir.NoValue
}

// followFlows joins the values that share a slot, and each value with the one phi or sum that it goes into.
func (l *Lives) followFlows() {
	values := l.p.Values
	for v := range values {
		if values[v].Kind != program.Zero {
			l.join(values[v].Input, values[values[v].Group].Input)
		}
	}
	l.groups = slices.Clone(l.sets)
	next := make([]tileir.Value, len(l.zeros))
	l.next = next
	flow := func(from, to tileir.Value) {
		switch {
		case from == tileir.NoValue:
		case next[from] == tileir.NoValue:
			next[from] = to
		case next[from] != several && l.Of(next[from]) != l.Of(to):
			next[from] = several
		}
	}
	for b := range int32(len(l.p.Blocks)) {
		for _, e := range l.p.Blocks[b].Preds {
			for i, param := range l.p.Input(b).Params {
				if l.p.Func.IsTile(param) {
					flow(l.p.Edges[e].Input.Args[i], param)
				}
			}
		}
		for _, in := range l.p.Instrs(b) {
			if in.Op == tileir.Dot {
				flow(in.Tiles()[0], in.Result)
			}
		}
	}
	for from, to := range next {
		if to > tileir.NoValue && l.zeros[from] == tileir.NoValue {
			l.join(tileir.Value(from), to)
		}
	}
}

// chooseNames calls each life after its sum if it has one, since that is what its phis hold, and else after its first phi or value.
func (l *Lives) chooseNames() {
	l.lifeNames, l.groupNames = make([]name, len(l.zeros)), make([]name, len(l.zeros))
	offer := func(v tileir.Value, text string, r rank) {
		for _, best := range [...]*name{&l.lifeNames[l.Of(v)], &l.groupNames[l.groups.Find(int32(v))]} {
			if r > best.rank {
				*best = name{text, r}
			}
		}
	}
	for v := range l.p.Values {
		info := &l.p.Values[v]
		switch variable := l.variables[info.Input]; {
		case info.Kind == program.Zero:
		case variable.Name == "" && info.Kind == program.Merged:
			offer(info.Input, l.p.Func.ValueName(info.Input), merged)
		case variable.Name == "":
			offer(info.Input, l.p.Func.ValueName(info.Input), spelled)
		case variable.Key == "":
			offer(info.Input, variable.Name, labelled)
		case info.Kind == program.Computed:
			offer(info.Input, variable.Name, summed)
		default:
			offer(info.Input, variable.Name, declared)
		}
	}
}
