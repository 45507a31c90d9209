package mirformat

import (
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// spare is a reserved byte of the config, which keeps $al while that is borrowed.
const spare tileir.ConfigOffset = palette.ConfigSize - 1

// heldSize is a size in a physical register or a slot. There may be no virtual registers, so it goes straight into the config.
type heldSize struct {
	value   tileir.Value
	quarter bool
}

// putOff reports whether some arithmetic is on such a size, and leaves it to storeHeld if so.
func (e *emitter) putOff(edit *tileir.Edit) bool {
	from := edit.Sizes[0].Value()
	if whole, isHeld := e.held[from]; isHeld && edit.Kind == tileir.Quarter {
		e.held[edit.Results[0]] = heldSize{whole.value, true}
	} else if e.given != nil && edit.Kind == tileir.LowByte && e.given.IsPhysical(from) {
		e.held[edit.Results[0]] = heldSize{value: from}
	} else {
		return false
	}
	return true
}

// storeHeld writes one byte of a given config.
func (e *emitter) storeHeld(config tileir.Position, offset tileir.ConfigOffset, size heldSize) {
	from := e.given.configs[config].holder[size.value]
	switch {
	case from < firstSlot:
		e.config.SetFrom(offset, x86.General(from))
	case e.given.needsAL(config):
		e.config.SetFrom(spare, x86.RAX)
		e.storeFromSlot(offset, from)
		e.config.LoadAL(spare)
		e.config.SetByte(spare, x86.Constant(0))
	default:
		e.storeFromSlot(offset, from)
	}
	if size.quarter {
		e.config.QuarterInPlace(offset)
	}
}

// storeFromSlot borrows $al, since no instruction moves memory to memory.
func (e *emitter) storeFromSlot(offset tileir.ConfigOffset, slot place) {
	x86.ConfigSlot{Editor: e.edit, ID: int32(slot - firstSlot)}.LoadAL(0)
	e.config.SetFrom(offset, x86.RAX)
}
