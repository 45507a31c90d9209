package pipelining

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/timing"
	"github.com/tilecfg/tilecfg/internal/transform/unroll"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
)

// unrolling is the search for the loops to unroll. Every version is made from base, so only the last needs a check.
type unrolling struct {
	*tuner
	*proposer
	base *version
	kept []unroll.Request
}

func (t *tuner) unroll() error {
	loops, err := unroll.Find(t.best.ir)
	if err != nil {
		return nil //nolint:nilerr // the allocator reports loops that are nested too deeply
	}
	u := unrolling{tuner: t, proposer: newProposer(t.best.model, loops, &t.Costs), base: t.best}
	for _, propose := range [...]func(kept []unroll.Request) []unroll.Request{u.rotations, u.longerRings, u.turns, u.outerTurns} {
		if err := u.consider(propose(u.kept)); err != nil {
			return err
		}
	}
	if t.best == u.base {
		return nil
	}
	return verify.Unrolled(u.base.ir, t.best.ir)
}

// consider tries some more requests. If some gain nothing, the others get one more try without them.
func (u *unrolling) consider(proposed []unroll.Request) error {
	if len(proposed) == 0 || !u.start() {
		return nil
	}
	v, err := u.tryWith(proposed)
	if v == nil {
		return err
	}
	is, was := v.byBlock(u.base), u.best.byBlock(u.base)
	var useful []unroll.Request
	hoped := u.best.total // with only those
	for _, r := range proposed {
		var with, without timing.Measures
		for _, b := range u.affected(r) {
			with.Add(is[b])
			without.Add(was[b])
		}
		if beats(with, without, worthTheCode) {
			useful = append(useful, r)
			hoped.Renamed, hoped.Unrenamed = hoped.Renamed+with.Renamed-without.Renamed, hoped.Unrenamed+with.Unrenamed-without.Unrenamed
			hoped.Sum += with.Sum - without.Sum
		}
	}
	if len(useful) < len(proposed) {
		if !gains(hoped, u.best.total, noise/2) {
			return nil
		}
		v, err = u.tryWith(useful)
	}
	if u.keepIfBetter(v) {
		u.kept = merge(u.kept, useful)
	}
	return err
}

func (u *unrolling) tryWith(requests []unroll.Request) (*version, error) {
	unrolled, err := u.Unroll(merge(u.kept, requests))
	if err != nil {
		return nil, err
	}
	return u.try(unrolled, u.best.path), nil
}

// merge adds requests to those that are kept, in place of any for the same loop.
func merge(kept, proposed []unroll.Request) []unroll.Request {
	isReplaced := func(old unroll.Request) bool {
		return slices.ContainsFunc(proposed, func(r unroll.Request) bool { return r.Loop == old.Loop })
	}
	return append(slices.DeleteFunc(slices.Clone(kept), isReplaced), proposed...)
}
