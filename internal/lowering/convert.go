package lowering

// tileKey names a tile made from a vector, or a zero tile if from is nil.
type tileKey struct {
	from   *value
	shape  shape
	layout layout
}

type vectorKey struct {
	from   *value
	typ    irType
	layout layout
}

// tileForUse returns the tile for an operand of the intrinsic at a place.
func (r *rewriter) tileForUse(operand *value, s shape, at int32) string {
	switch from := operand.origin; {
	case operand.kind == tileDef:
		return operand.name
	case !r.reachable(at):
		return r.zeroTile(at, r.computeShape(s, at))
	case from.isTile() && !r.reshapes(operand, s):
		return r.tileOf(from)
	default:
		return r.makeTile(from, operand.layout, s, at)
	}
}

// makeTile makes a tile from the bytes of an origin. The place must allow tiles, and s must be available and valid there.
func (r *rewriter) makeTile(from *value, l layout, s shape, at int32) string {
	if from.isConstant() {
		return r.sharedZero(s, at)
	}
	if name, ok := r.tiles.find(r.Function, tileKey{from, s, l}, at); ok {
		return name
	}
	place, pointer := r.placeForTile(from, l, s, at)
	if place != at {
		s = r.safeShape(s, place)
	}
	if r.reason = r.reasonToCopy(from); pointer != "" {
		defer r.because(r.cause, r.reason)
		r.because(from.instr, InVariable)
	}
	return r.shared(tileKey{from, s, l}, place, func(sizes operands) string {
		if pointer == "" {
			pointer = r.spill(from, l, place, from.isWholeTile() && !r.covers(from.holds.shape, r.reach(s, l), l))
		}
		return r.loadTile(place, sizes, pointer, l)
	})
}

func (r *rewriter) reasonToCopy(from *value) Reason {
	switch _, isLoad := r.loadAddress(from); {
	case from.isTile() || from.kind == repacked:
		return Reshaped
	case isLoad || from.kind == merge && (from.sources.tiles || !from.sources.vectors):
		return UnknownShape
	}
	return UsedAsVector
}

func (r *rewriter) sharedZero(s shape, at int32) string {
	return r.shared(tileKey{shape: s}, at, func(sizes operands) string { return r.zeroTile(at, sizes) })
}

// placeForTile chooses where to load a tile that is needed at a place, and from which pointer: as late as
// possible, but not in a loop that has no need to. The pointer is empty if the bytes have to go through the stack.
func (r *rewriter) placeForTile(from *value, l layout, s shape, at int32) (place int32, pointer string) {
	ready := func(at int32) bool { return !r.suspends && r.dims.shapeAvailable(s, at) && r.allowsTiles(at) }
	place = r.outOfLoops(at, func(at int32) bool { return r.exists(from, at) && ready(at) })
	if pointer, ok := r.loadAddress(from); ok && r.fits(s, from.typ, l) {
		if r.stillHolds(from.instr, place) {
			return place, pointer
		}
		if ready(from.instr) {
			return from.instr, pointer
		}
	}
	return place, ""
}

func (r *rewriter) exists(v *value, at int32) bool { return v.instr == none || r.Precedes(v.instr, at) }

// shared returns the tile for key that dominates a place, and calls create if there is none.
func (r *rewriter) shared(key tileKey, at int32, create func(operands) string) string {
	if name, ok := r.tiles.find(r.Function, key, at); ok {
		return name
	}
	return r.tiles.add(key, create(r.computeShape(key.shape, at)), at)
}

// vectorOf returns an operand's bytes as a vector of the given type.
func (r *rewriter) vectorOf(operand *value, typ irType, at int32) string {
	from := operand.origin
	switch {
	case from.kind == data && (from.typ == typ || !r.reachable(at)):
		return r.ownVector(from)
	case !r.reachable(at):
		return "poison"
	case from.kind == zero || from.kind == undefined && from.typ.isTile():
		return "zeroinitializer"
	case from.kind == undefined:
		return from.name
	case !from.isWholeTile() && from.vectorType() == typ:
		return r.ownVector(from)
	}
	// Convert as late as possible, but not in a loop that has no need to, nor later in the same block.
	if from.instr != none && r.blockOf(from.instr) == r.blockOf(at) && from.instr < at {
		at = r.After(from.instr)
	} else {
		at = r.outOfLoops(at, func(at int32) bool { return r.exists(from, at) })
		if earlier := r.codePlace(at); r.exists(from, earlier) {
			at = earlier
		}
	}
	key := vectorKey{from, typ, operand.layout}
	if name, ok := r.vectors.find(r.Function, key, at); ok {
		return name
	}
	if !from.isWholeTile() && from.vectorType().bitcastsTo(typ) {
		return r.vectors.add(key, r.insertValue(at, "bitcast "+from.vectorType().String()+" "+r.ownVector(from)+" to "+typ.String()), at)
	}
	return r.vectors.add(key, r.loadVector(at, r.reserve(typ), r.spill(from, operand.layout, at, false)), at)
}

// vectorType is the type that an origin has when it is kept as a vector.
func (v *value) vectorType() irType {
	if v.typ.isTile() {
		return imageType
	}
	return v.typ
}

// ownVector returns the vector form of an origin that is not had from a tile.
func (r *rewriter) ownVector(v *value) string {
	if v.vector == "" {
		if v.vector = v.name; v.typ.isTile() {
			v.vector = r.newName()
		}
		if v.kind != data {
			r.pending = append(r.pending, newMerge{of: v, form: asVector})
		}
	}
	return v.vector
}

// spill writes the bytes of an origin to the scratch slot, and returns that. With pad, the bytes that its tile lacks are zeros.
func (r *rewriter) spill(from *value, l layout, at int32, pad bool) (pointer string) {
	typ := r.reserve(from.vectorType())
	if !from.isWholeTile() {
		r.storeVector(at, typ, r.ownVector(from), r.scratch)
		return r.scratch
	}
	sizes := r.sizesOf(from, at)
	if pad || from.holds.padded {
		r.storeVector(at, typ, "zeroinitializer", r.scratch)
	}
	r.storeTile(at, sizes, r.scratch, l, r.tileOf(from))
	return r.scratch
}

// reserve makes the scratch slot large enough for a type.
func (r *rewriter) reserve(typ irType) irType {
	if r.scratch == "" {
		r.scratch = r.newSlot()
	}
	r.slots[0].bytes = max(r.slots[0].bytes, typ.bytes)
	return typ
}

// repack writes a cast to a vector in a web that keeps its casts.
func (r *rewriter) repack(v *value) error {
	tile, at := v.inputs[0], v.instr
	from := tile.origin
	r.because(at, Reshaped)
	if from.kind == merge && from.typ.isTile() && !from.isWholeTile() {
		return r.mixedLayouts(v)
	}
	switch r.reserve(v.typ); {
	case from.isConstant():
		r.storeVector(at, v.typ, "zeroinitializer", r.scratch)
	case from.isTile() || tile.layout == v.layout || from.want == shape{}:
		r.spill(from, v.layout, at, false)
	case r.dims.shapeAvailable(from.want, at) && r.allowsTiles(at):
		s := r.safeShape(from.want, at)
		r.storeTile(at, r.computeShape(s, at), r.scratch, v.layout, r.makeTile(from, tile.layout, s, at))
	default:
		return r.mixedLayouts(v)
	}
	r.insert(at, v.name+" = load "+v.typ.String()+", "+r.scratch+r.alignment)
	return nil
}

func (r *rewriter) mixedLayouts(v *value) error {
	return r.Errorf(r.Instrs[v.instr].Keyword,
		"this tile passes through both bitcast and llvm.x86.cast, which lay out rows differently, and its shape is not known here; use one kind of cast")
}
