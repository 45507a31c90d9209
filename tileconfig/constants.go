package tileconfig

import (
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// canUseConstants reports whether every config can come from read-only data. A guard that compares entries needs them in memory.
func (w *writer) canUseConstants() bool {
	return w.Func.ReadOnlyData && !w.Unfilled && !w.sharesConfig && w.Func.Border != tileir.KeepConfig && len(w.Warnings) == 0 &&
		!slices.ContainsFunc(w.Shapes, func(shape program.Shape) bool { return !shape.IsConstant() }) &&
		!slices.ContainsFunc(w.Configs, func(config decision.Config) bool { return config.Compared != [2]decision.RegSet{} })
}

func (w *writer) loadConstant(config *decision.Config) {
	const recent = 16 // bounds the search for an equal one
	constant := palette.Config{Palette: palette.AMX}
	for r := range (config.Writes | config.Kept).All() {
		constant.Shapes[r] = palette.Shape{Rows: int(config.Shapes[r][0]), Colsb: int(config.Shapes[r][1])}
	}
	constants := &w.result.Constants
	first := max(len(*constants)-recent, 0)
	index := first + slices.Index((*constants)[first:], constant)
	if index < first {
		index, *constants = len(*constants), scratch.Append(w.Memory, *constants, constant)
	}
	if w.marksLoss {
		w.setByte(tileir.PaletteOffset, uint16(palette.AMX))
	}
	w.add(tileir.Edit{Kind: tileir.LoadConstantConfig, Constant: int32(index)})
}
