package tileconfig

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

type allocatedWriter struct {
	*pass
	edit     *machine.Editor
	busy     *x86.PhysRegs
	configs  map[machine.Position]*config
	extended []bool // by register: a config reads it, so its killed flags are void
	liveAL   []bool // for the block at hand, once it is needed
}

func (p *pass) write() (*machine.Function, error) {
	w := &allocatedWriter{pass: p, busy: x86.NewPhysRegs(p.f), configs: map[machine.Position]*config{}, extended: make([]bool, p.f.NumRegs())}
	for i := range p.events {
		if c := p.events[i].config; c != nil {
			w.configs[c.at] = c
			w.extendReads(c)
		}
	}
	const usualConfigLength = 20
	w.edit = p.f.Edit(usualConfigLength * len(w.configs))
	for b := range machine.BlockID(len(p.f.Blocks)) {
		if err := w.writeBlock(b); err != nil {
			return nil, err
		}
	}
	w.edit.MarkDirect()
	return w.edit.Finish()
}

func (w *allocatedWriter) extendReads(c *config) {
	for _, entry := range c.entries {
		for _, v := range entry.shape {
			if v.kind == virtual {
				w.extended[v.n] = true
			}
		}
	}
}

func (w *allocatedWriter) writeBlock(b machine.BlockID) error {
	w.edit.KeepBlock(b)
	w.liveAL = nil
	unreleased := w.coverageAtEnd(b).unreleased
	for i := range w.f.Blocks[b].Instrs {
		at := machine.Position{Block: b, Index: int32(i)}
		in := w.f.At(at)
		w.edit.For(in)
		if in.Kind == machine.Return && unreleased {
			w.edit.Add().Text("TILERELEASE " + x86.AllTiles).End()
		}
		switch {
		case in.Kind == machine.LoadConfig && w.configs[at] != nil:
			if err := w.writeConfig(w.configs[at]); err != nil {
				return err
			}
		case in.IsPseudo():
			w.writeReal(in)
		case strings.Contains(in.String(), "killed %"):
			w.edit.Rewrite(at, func(operand machine.Operand) (string, bool) {
				if r := operand.Reg(); r != machine.NoReg && w.extended[r] {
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

func (w *allocatedWriter) writeReal(in *machine.Instr) {
	results, _, _ := strings.Cut(in.String(), in.Opcode())
	operands := w.f.Operands(in)[in.Kind.ShapeOperands():]
	line := w.edit.Add().Text(results).Text(w.f.RealOpcode(in))
	if len(operands) >= machine.AddressOperands && slices.ContainsFunc(operands, func(o machine.Operand) bool { return generalRegisters[in.Text(o)] >= firstExtended }) {
		line.Text("_EVEX")
	}
	separator := " "
	for _, operand := range operands {
		if line.Text(separator); operand.Kind == machine.PhysTile || operand.IsUndef() {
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
func (w *allocatedWriter) writeConfig(c *config) error {
	slot, saved := x86.ConfigSlot{Editor: w.edit, ID: c.slot}, machine.NoReg
	slot.Clear()
	slot.SetByte(tileir.PaletteOffset, x86.Constant(int(palette.AMX)))
	entries := map[demand]x86.Entry{} // by shape and certainty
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
				w.storePhysical(c, slot, tileir.EntryOffsets(tileir.Reg(tile))[half], v)
			}
			continue
		}
		if mustSave && saved == machine.NoReg {
			saved = slot.SaveFlags()
		}
		key := demand{shape: d.shape, uncertain: d.uncertain}
		entry, known := entries[key]
		if !known {
			if entry = (x86.Entry{w.byteOf(slot, d.shape[0]), w.byteOf(slot, d.shape[1])}); d.needsClamp() {
				entry = slot.Clamp(entry)
			}
			entries[key] = entry
		}
		slot.Store(tileir.Reg(tile), entry)
	}
	if saved != machine.NoReg {
		slot.RestoreFlags(saved)
	}
	slot.Load("LDTILECFG", 0)
	return nil
}

func (w *allocatedWriter) byteOf(slot x86.ConfigSlot, v value) x86.Byte {
	if v.kind == constant {
		return x86.Constant(int(v.n))
	}
	low := slot.LowByte(machine.Reg(v.n), w.f.Class(machine.Reg(v.n)))
	if v.quarter {
		return slot.Quarter(low)
	}
	return low
}

// storePhysical writes one byte of a config, and needs no virtual register for a value that has none.
func (w *allocatedWriter) storePhysical(c *config, slot x86.ConfigSlot, offset tileir.ConfigOffset, v value) {
	if !v.isPhysical() {
		slot.SetByte(offset, w.byteOf(slot, v))
		return
	}
	store := func(offset tileir.ConfigOffset, register string) {
		slot.Address(w.edit.Add().Text("MOV8mr "), offset).Text(", ").Text(register).End()
	}
	loadAL := func(from x86.ConfigSlot, offset tileir.ConfigOffset) {
		from.Address(w.edit.Add().Text("$al = MOV8rm "), offset).End()
	}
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
		loadAL(x86.ConfigSlot{ID: c.holders.slots[v.whole()]}, 0)
		if store(offset, lowBytes[rax]); inUse {
			loadAL(slot, spare)
			slot.SetByte(spare, x86.Constant(0))
		}
	}
	if v.quarter {
		slot.Address(w.edit.Add().Text("SHR8mi "), offset).Text(", 2" + ", implicit-def dead $eflags").End()
	}
}
