package randprog

import "slices"

func (v *value) resolved() *value {
	for v.replaced != nil {
		v = v.replaced
	}
	return v
}

// foldPhis replaces each phi that merges one value with that value.
func (f *function) foldPhis() {
	for changed := true; changed; {
		changed = false
		for _, b := range f.blocks {
			b.phis = slices.DeleteFunc(b.phis, func(phi *value) bool {
				phi.replaced = soleInput(phi)
				changed = changed || phi.replaced != nil
				return phi.replaced != nil
			})
		}
	}
	for v := range f.all {
		for i, arg := range v.args {
			v.args[i] = arg.resolved()
		}
	}
}

func soleInput(phi *value) *value {
	var sole *value
	for _, arg := range phi.args {
		if arg = arg.resolved(); arg != phi && arg != sole {
			if sole != nil {
				return nil
			}
			sole = arg
		}
	}
	return sole
}

// removeUnused keeps the values that have an effect or that keep chooses, and all that those need.
func (f *function) removeUnused(keep func(*value) bool) {
	var work []*value
	for v := range f.all {
		if v.op.hasEffect() || keep(v) {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !v.needed {
			v.needed, work = true, append(work, v.args...)
		}
	}
	unused := func(v *value) bool { return !v.needed }
	for _, b := range f.blocks {
		b.phis, b.code = slices.DeleteFunc(b.phis, unused), slices.DeleteFunc(b.code, unused)
	}
}

func (f *function) splitCriticalEdges() {
	var layout []*block
	for _, from := range f.blocks {
		layout = append(layout, from)
		for _, to := range from.succs {
			isPad := from.code[len(from.code)-1].op == opInvoke && to == from.succs[1]
			if len(from.succs) == 1 || len(to.preds) == 1 || isPad {
				continue
			}
			edge := &block{preds: []*block{from}, succs: []*block{to}, flagsLiveIn: to.flagsLiveIn}
			edge.code = []*value{{op: opJump, block: edge}}
			replace(to.preds, from, edge)
			replace(from.succs, to, edge)
			layout = append(layout, edge)
		}
	}
	f.blocks = layout
}

func replace(blocks []*block, old, replacement *block) {
	for i, b := range blocks {
		if b == old {
			blocks[i] = replacement
		}
	}
}

func (f *function) number() {
	for i, b := range f.blocks {
		b.id = i
	}
	for v := range f.all {
		v.id = f.values
		f.values++
	}
}

// all visits every value in layout order.
func (f *function) all(yield func(*value) bool) {
	for _, b := range f.blocks {
		for _, values := range [][]*value{b.phis, b.code} {
			for _, v := range values {
				if !yield(v) {
					return
				}
			}
		}
	}
}
