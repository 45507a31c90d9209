package rewrite

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileconfig"
)

// knownByte is a Dim that the config at hand has computed already.
type knownByte struct {
	dim   program.Dim
	value tileconfig.Byte
}

func (w *rewriter) startConfig() {
	if len(w.Configs) == 0 {
		return
	}
	w.config.Clear()
	if w.form != Final {
		w.config.SetPalette(1)
		return
	}
	for r := range w.Foreseen.All() {
		w.config.Store(int(r), w.entryOf(program.Largest))
	}
}

func (w *rewriter) byteOf(d program.Dim) tileconfig.Byte {
	if d.IsConstant() {
		return tileconfig.Constant(int(d))
	}
	if i := slices.IndexFunc(w.bytes, func(known knownByte) bool { return known.dim == d }); i >= 0 {
		return w.bytes[i].value
	}
	info := w.Dim(d)
	if info.Kind == program.MergedDim {
		return tileconfig.Byte{Reg: w.phis[d].result}
	}
	value := w.config.LowByte(w.cook(info.Recipe, info.Reg), w.Func.Class(info.Reg))
	if info.Kind == program.Quarter {
		value = w.config.Quarter(value)
	}
	w.bytes = append(w.bytes, knownByte{d, value})
	return value
}

// cook writes the recipe of a forecast, which may be empty, and returns what stands for a register after it.
func (w *rewriter) cook(recipe []program.Ingredient, result mir.Reg) mir.Reg {
	var renamed [][2]mir.Reg
	rename := func(r mir.Reg) mir.Reg {
		for _, pair := range slices.Backward(renamed) {
			if pair[0] == r {
				return pair[1]
			}
		}
		return r
	}
	for _, ingredient := range recipe {
		in := w.Func.At(ingredient.At)
		if in.Def != mir.NoReg {
			renamed = append(renamed, [2]mir.Reg{in.Def, w.edit.NewReg()})
		}
		if in.Kind == mir.Phi {
			w.edit.Add().Reg(rename(in.Def)).Text(":" + program.ClassOf(in) + " = COPY ").Reg(rename(ingredient.Input)).End()
		} else {
			w.edit.Repeat(ingredient.At, rename)
		}
	}
	return rename(result)
}

func (w *rewriter) entryOf(shape program.Shape) tileconfig.Entry {
	return tileconfig.Entry{w.byteOf(shape[0]), w.byteOf(shape[1])}
}

func (w *rewriter) changesFlags(shape program.Shape) bool {
	return slices.ContainsFunc(shape[:], func(d program.Dim) bool {
		return !d.IsConstant() && (w.Dim(d).Kind == program.Quarter || w.Dim(d).Kind == program.Forecast)
	})
}

// saveFlagsIf returns the register that keeps the flags, or NoReg if they need no keeping.
func (w *rewriter) saveFlagsIf(changing bool) mir.Reg {
	if !changing || w.inColdBlocks {
		return mir.NoReg
	}
	busy := w.Phys.Entering(w.here.Block)
	if w.here.Index != none {
		busy = w.Phys.Before(w.here)
	}
	if busy&x86.Flags == 0 {
		return mir.NoReg
	}
	return w.config.SaveFlags()
}

func (w *rewriter) restoreFlags(saved mir.Reg) {
	if saved != mir.NoReg {
		w.config.RestoreFlags(saved)
	}
}

// entries computes some entries of a config. Equal ones share their code.
func (w *rewriter) entries(config *plan.Config, regs plan.RegSet) (entries [palette.Tiles]tileconfig.Entry) {
	w.bytes = w.bytes[:0]
	var clamped plan.RegSet
next:
	for r := range regs.All() {
		if entries[r] = w.entryOf(config.Shapes[r]); !config.Clamped.Has(r) {
			continue
		}
		for other := range (regs&^config.Clamped | clamped).All() {
			if config.Shapes[other] == config.Shapes[r] {
				if clamped.Has(other) {
					entries[r] = entries[other]
				}
				continue next
			}
		}
		entries[r], clamped = w.config.Clamp(entries[r]), clamped|plan.Only(r)
	}
	return entries
}

func (w *rewriter) writeConfig(config *plan.Config) {
	if w.form != Final {
		w.config.Load(mir.PseudoOpcode("LDTILECFG"))
		return
	}
	changing := config.Clamped != 0
	for r := range config.Writes.All() {
		changing = changing || w.changesFlags(config.Shapes[r])
	}
	saved := w.saveFlagsIf(changing)
	entries := w.entries(config, config.Writes)
	w.restoreFlags(saved)
	w.config.SetPalette(1)
	for r := range config.Writes.All() {
		w.config.Store(int(r), entries[r])
	}
	w.config.Load("LDTILECFG")
}

// compareConfig sets the zero flag if a guarded config is loaded already.
func (w *rewriter) compareConfig(config *plan.Config) {
	var expected []tileconfig.Expectation
	if config.MayBeUnloaded {
		expected = append(expected, tileconfig.Expectation{Value: tileconfig.Constant(1)})
	}
	entries := w.entries(config, config.Compared[0]|config.Compared[1])
	for half, regs := range config.Compared {
		for r := range regs.All() {
			expected = append(expected, tileconfig.Expectation{Offset: tileconfig.Offset(int(r), half), Value: entries[r][half]})
		}
	}
	w.config.Compare(expected)
}
