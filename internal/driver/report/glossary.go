package report

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
)

const nothingToAllocate = "There is nothing to allocate: no function has virtual tiles. " +
	"Code that numbers its registers itself, as _tile_loadd(0, ...) does, keeps them and its own config."

// term is a word or a mark of the chart, with its meaning.
type term struct {
	Word    string `json:"word"`
	Meaning string `json:"meaning"`

	isIn func(*tilecfg.Step) bool
}

func ofKind(kinds ...tilecfg.StepKind) func(*tilecfg.Step) bool {
	return func(s *tilecfg.Step) bool { return slices.Contains(kinds, s.Kind) }
}

var glossary = [...]term{
	{"name, *, |", "The register is written, is read, or keeps its tile.", func(*tilecfg.Step) bool { return true }},
	{"config", "Gives the registers shapes, rows x bytes, and wipes them. = is a shape that stays.", ofKind(tilecfg.StepConfig)},
	{"[n]x64", "The size in brackets is computed at run time.", hasRunTimeShape},
	{"spill, reload", "A store of a tile to memory, and its load, that the source does not ask for.", ofKind(tilecfg.StepSpill, tilecfg.StepReload)},
	{"repeat", "A load of the source, done again in place of a spill and a reload.", ofKind(tilecfg.StepRepeat)},
	{"?", "Behind a guard: a test that skips the row if its config is loaded already.", func(s *tilecfg.Step) bool { return s.Guarded }},
	{"cold", "Taken on less than one trip or call in 100.", func(s *tilecfg.Step) bool { return s.Cold }},
}

func hasRunTimeShape(step *tilecfg.Step) bool {
	for _, tile := range step.Writes {
		if step.Kind == tilecfg.StepConfig && strings.Contains(tile.Shape, "[") {
			return true
		}
	}
	return false
}

// termsOf returns the terms that the chart of a function has.
func termsOf(report *tilecfg.Report) (terms []term) {
	for _, t := range glossary {
		for i := range report.Steps {
			if t.isIn(&report.Steps[i]) {
				terms = append(terms, t)
				break
			}
		}
	}
	return terms
}
