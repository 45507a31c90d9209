package tileconfig

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

type writer struct {
	*pass
	edit     *mir.Editor
	busy     *x86.PhysRegs
	configs  map[mir.Position]*config
	extended []bool // by register: a config reads it, so its killed flags are void
	liveAL   []bool // for the block at hand, once it is needed
}

func (p *pass) write() (*mir.Function, error) {
	w := &writer{pass: p, busy: x86.NewPhysRegs(p.f), configs: map[mir.Position]*config{}, extended: make([]bool, p.f.NumRegs())}
	for i := range p.events {
		if c := p.events[i].config; c != nil {
			w.configs[c.at] = c
			w.extendReads(c)
		}
	}
	const usualConfigLength = 20
	w.edit = p.f.Edit(usualConfigLength * len(w.configs))
	for b := range mir.BlockID(len(p.f.Blocks)) {
		if err := w.writeBlock(b); err != nil {
			return nil, err
		}
	}
	w.edit.MarkDirect()
	return w.edit.Finish()
}

func (w *writer) extendReads(c *config) {
	for _, entry := range c.entries {
		for _, v := range entry.shape {
			if v.kind == virtual {
				w.extended[v.n] = true
			}
		}
	}
}

func (w *writer) writeBlock(b mir.BlockID) error {
	w.edit.KeepBlock(b)
	w.liveAL = nil
	unreleased := w.coverageAtEnd(b).unreleased
	for i := range w.f.Blocks[b].Instrs {
		at := mir.Position{Block: b, Index: int32(i)}
		in := w.f.At(at)
		w.edit.For(in)
		if in.Kind == mir.Return && unreleased {
			w.edit.Add().Text("TILERELEASE " + AllTiles).End()
		}
		switch {
		case in.Kind == mir.LoadConfig && w.configs[at] != nil:
			if err := w.writeConfig(w.configs[at]); err != nil {
				return err
			}
		case in.IsPseudo():
			w.writeReal(in)
		case strings.Contains(in.String(), "killed %"):
			w.edit.Rewrite(at, func(operand mir.Operand) (string, bool) {
				if r := operand.Reg(); r != mir.NoReg && w.extended[r] {
					return w.f.RegName(r), true
				}
				return "", false
			})
		default:
			w.edit.Keep(at)
		}
	}
	return nil
}

func (w *writer) writeReal(in *mir.Instr) {
	results, _, _ := strings.Cut(in.String(), in.Opcode())
	operands := w.f.Operands(in)[in.Kind.ShapeOperands():]
	line := w.edit.Add().Text(results).Text(in.RealOpcode())
	if len(operands) >= mir.AddressOperands && slices.ContainsFunc(operands, func(o mir.Operand) bool { return generalRegisters[in.Text(o)] >= firstExtended }) {
		line.Text("_EVEX")
	}
	separator := " "
	for _, operand := range operands {
		if line.Text(separator); operand.Kind == mir.PhysTile || operand.IsUndef() {
			line.Text("undef ")
		}
		line.Text(in.Text(operand))
		separator = ", "
	}
	suffix := w.f.Suffix(in)
	if len(operands) == 0 {
		suffix = strings.TrimPrefix(suffix, ",")
	}
	line.Text(suffix).EndInPlaceOf(in)
}

// needsClamp reports whether the entry might be invalid on a path that does not use it.
func (d demand) needsClamp() bool {
	return d.uncertain && (d.shape[0].kind != constant || d.shape[1].kind != constant)
}

// isEmpty includes the shapes that a phi makes invalid on the path of this config, which cannot be meant for use.
func (d demand) isEmpty() bool { return d.by == nil || !d.shape[0].fits(0) || !d.shape[1].fits(1) }

func (v value) isPhysical() bool { return v.kind > virtual }

// writeConfig fills the whole slot, so that no entry of an earlier config stays to fault.
func (w *writer) writeConfig(c *config) error {
	slot, saved := Slot{Editor: w.edit, ID: c.slot}, mir.NoReg
	slot.Clear()
	slot.SetPalette(int(palette.AMX))
	entries := map[demand]Entry{} // by shape and certainty
	for tile, d := range c.entries {
		if d.isEmpty() {
			continue
		}
		changesFlags := d.needsClamp() || d.shape[0].quarter || d.shape[1].quarter
		mustSave := changesFlags && w.busy.Before(c.at)&x86.Flags != 0
		if d.shape[0].isPhysical() || d.shape[1].isPhysical() {
			if d.needsClamp() || mustSave {
				return w.f.Errorf(d.by.in, "the shape %s of $tmm%d is in physical registers, and would have to be checked or computed at its config on line %d; load a config in this block, and define the tile under it",
					w.shapeName(d), tile, w.f.Line(w.f.At(c.at)))
			}
			for half, v := range d.shape {
				w.storePhysical(c, slot, Offset(tile, half), v)
			}
			continue
		}
		if mustSave && saved == mir.NoReg {
			saved = slot.SaveFlags()
		}
		key := demand{shape: d.shape, uncertain: d.uncertain}
		entry, known := entries[key]
		if !known {
			if entry = (Entry{w.byteOf(slot, d.shape[0]), w.byteOf(slot, d.shape[1])}); d.needsClamp() {
				entry = slot.Clamp(entry)
			}
			entries[key] = entry
		}
		slot.Store(tile, entry)
	}
	if saved != mir.NoReg {
		slot.RestoreFlags(saved)
	}
	slot.Load("LDTILECFG")
	return nil
}

func (w *writer) byteOf(slot Slot, v value) Byte {
	if v.kind == constant {
		return Constant(int(v.n))
	}
	low := slot.LowByte(mir.Reg(v.n), w.f.Class(mir.Reg(v.n)))
	if v.quarter {
		return slot.Quarter(low)
	}
	return low
}

// storePhysical writes one byte of a config, and needs no virtual register for a value that has none.
func (w *writer) storePhysical(c *config, slot Slot, offset int, v value) {
	if !v.isPhysical() {
		slot.store(offset, w.byteOf(slot, v))
		return
	}
	store := func(offset int, register string) {
		slot.address(w.edit.Add().Text("MOV8mr "), offset).Text(", ").Text(register).End()
	}
	loadAL := func(from Slot, offset int) { from.address(w.edit.Add().Text("$al = MOV8rm "), offset).End() }
	if r := slices.Index(c.holders.registers[:], v.whole()); r >= 0 {
		store(offset, lowBytes[r])
	} else {
		// No instruction moves memory to memory, so $al is borrowed. A reserved byte keeps it meanwhile.
		const spare = palette.ConfigSize - 1
		if w.liveAL == nil {
			w.liveAL = liveAL(w.f, c.at.Block)
		}
		inUse := w.liveAL[c.at.Index]
		if inUse {
			store(spare, lowBytes[rax])
		}
		loadAL(Slot{ID: c.holders.slots[v.whole()]}, 0)
		if store(offset, lowBytes[rax]); inUse {
			loadAL(slot, spare)
			slot.store(spare, Constant(0))
		}
	}
	if v.quarter {
		slot.address(w.edit.Add().Text("SHR8mi "), offset).Text(", 2" + deadFlags).End()
	}
}
