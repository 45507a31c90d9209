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
	joinRules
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
	var mayDiffer [joinRules]bool
	for i, other := range otherPolicies {
		if other.atJoins != ifOnMostPaths && !mayDiffer[other.atJoins] {
			continue // it would repeat the first of the others step for step
		}
		a.searchWith(other)
		if i == 0 {
			mayDiffer = a.disagrees
		}
		if a.total < least {
			best, least = other, a.total
		}
	}
	if best != a.policy {
		a.searchWith(best)
	}
}

func (a *global) searchWith(p policy) {
	a.policy, a.disagrees = p, [joinRules]bool{}
	clear(a.values)
	clear(a.loops)
	a.search()
}

// keepsAtJoin reports whether a candidate should start a block in a register, given the frequency of the paths so far.
func (a *global) keepsAtJoin(c candidate, arriving float64) bool {
	keeps := [joinRules]bool{
		ifOnMostPaths: 2*c.freq >= arriving || c.freq > 0 && a.isNeededSoon(c),
		ifOnAllPaths:  c.freq >= 0.9*arriving,
		ifOnAnyPath:   c.freq > 0,
	}
	for rule := range joinRules {
		a.disagrees[rule] = a.disagrees[rule] || keeps[rule] != keeps[a.policy.atJoins]
	}
	return keeps[a.policy.atJoins]
}
