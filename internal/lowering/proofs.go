package lowering

// A pair of casts cancels only if the tile has the shape of its use. For a merge that is a claim about each
// input in turn. Claims are taken to hold until one that they rest on fails, so that loops prove themselves.

// claim says that a merge of tiles has a size, in terms of what is known where the merge is defined.
type claim struct {
	need
	of     *value
	failed bool
	// supports are the claims that rest on this one.
	supports []*claim
}

// maxClaims bounds the claims about one merge, and so keeps the work linear.
const maxClaims = 8

// mayReshape reports whether a tile may have gone through a pair of casts on its way to a use.
func (v *value) mayReshape() bool {
	return v.kind != tileDef && v.origin.isTile() && v.web.hasCasts() && !v.web.keepsCasts()
}

func needOf(use shape, operand int, a axis) need { return need{use[a], a, operand == 2 && a == rows} }

// proveShapes settles the claims that the uses of merges make.
func (w *webs) proveShapes() {
	var open, failed []*claim
	// demand returns nil where no claim is needed, or none is possible.
	demand := func(v *value, n need, at int32, isLocal bool) (c *claim, possible bool) {
		if w.satisfiesAt(v.holds.shape[n.axis], n, at) {
			return nil, true
		}
		if c = v.claim(n); c == nil && v.kind == merge && n.size.known() && len(v.claims) < maxClaims {
			c = &claim{need: n, of: v}
			v.claims, open = append(v.claims, c), append(open, c)
		}
		if has := v.holds.shape[n.axis]; has.known() && n.size.known() && w.stage == asRead {
			w.mismatches = append(w.mismatches, mismatch{has, n.size, n.axis, at, isLocal, c})
		}
		return c, c != nil
	}
	for use := range w.tileUses {
		from := use.value.origin
		if !use.value.mayReshape() || w.isZeroTile(from) || w.reshapes(use.value, use.shape) {
			continue
		}
		for a := range axis(len(use.shape)) {
			demand(from, needOf(use.shape, use.operand, a), use.instr, !w.isAccumulator(use))
		}
	}
	for ; len(open) > 0; open = open[1:] {
		c := open[0]
		for i := range c.of.inputs {
			// A tile that is made for an input gets the shape of the uses.
			if in := &c.of.inputs[i]; w.reachable(in.at) && in.origin.isTile() {
				support, possible := demand(in.origin, need{w.sizeAt(c.of, in, c.size), c.axis, c.quarter}, in.at, false)
				if !possible {
					c.failed, failed = true, append(failed, c)
				} else if support != nil {
					support.supports = append(support.supports, c)
				}
			}
		}
	}
	for ; len(failed) > 0; failed = failed[1:] {
		for _, c := range failed[0].supports {
			if !c.failed {
				c.failed, failed = true, append(failed, c)
			}
		}
	}
}

func (v *value) claim(n need) *claim {
	for _, c := range v.claims {
		if c.need == n {
			return c
		}
	}
	return nil
}

// isProven reports whether the tile of an origin certainly has a size at a place.
func (w *webs) isProven(v *value, n need, at int32) bool {
	if w.satisfiesAt(v.holds.shape[n.axis], n, at) {
		return true
	}
	c := v.claim(n)
	return c != nil && !c.failed
}
