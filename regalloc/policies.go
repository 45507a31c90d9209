package regalloc

// policy is a set of rules of thumb. None is best for all code that is short of registers and full of branches.
type policy struct {
	// evictsColdReads favours victims whose next read is on a rarer path.
	evictsColdReads bool
	// ignoresCost takes the victim that is needed last, even if it has to be stored.
	ignoresCost bool
	atJoins     joinRule
}

// joinRule says which values stay in registers where paths meet that do not all have them there.
type joinRule uint8

const (
	ifOnMostPaths joinRule = iota // or needed soon
	ifOnAllPaths                  // but for rare ones
	ifOnAnyPath
)

var otherPolicies = [...]policy{
	{evictsColdReads: true},
	{evictsColdReads: true, atJoins: ifOnAllPaths},
	{evictsColdReads: true, atJoins: ifOnAnyPath},
	{evictsColdReads: true, ignoresCost: true},
}

// searchPolicies allocates with the usual policy. If that leaves a small function with spill code, it tries the others.
func (a *global) searchPolicies() {
	const mostOps, leastGain = 2048, 0.02
	a.search()
	if a.total <= 0 || len(a.Ops) > mostOps {
		return
	}
	best, least := a.policy, a.total*(1-leastGain)
	for _, other := range otherPolicies {
		a.searchWith(other)
		if a.total < least {
			best, least = other, a.total
		}
	}
	if best != a.policy {
		a.searchWith(best)
	}
}

func (a *global) searchWith(p policy) {
	a.policy = p
	clear(a.values)
	clear(a.loops)
	a.search()
}

// keepsAtJoin reports whether a candidate should start a block in a register, given the frequency of the paths so far.
func (a *global) keepsAtJoin(c candidate, arriving float64) bool {
	switch a.policy.atJoins {
	case ifOnAllPaths:
		return c.freq >= 0.9*arriving
	case ifOnAnyPath:
		return c.freq > 0
	}
	return 2*c.freq >= arriving || c.freq > 0 && a.isNeededSoon(c)
}
