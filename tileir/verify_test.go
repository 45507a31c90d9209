package tileir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tilecfg/tilecfg/tileir"
)

func TestEarlyEdgeHasOnlyWhatIsDefinedBeforeItsCall(t *testing.T) {
	for exit, isValid := range map[int32]bool{0: false, 2: true} {
		var f tileir.Func
		entry, handler, size := f.AddBlock(), f.AddBlock(), f.AddConstant(16)
		f.Add(entry, tileir.Instr{Effects: tileir.Call})
		tile := f.Add(entry, tileir.Instr{Op: tileir.Load}, size, size)
		f.Add(entry, tileir.Instr{Effects: tileir.Call})
		f.Add(entry, tileir.Instr{Op: tileir.Branch})
		f.AddEdge(entry, tileir.Edge{To: handler, Kind: tileir.Early, Exit: exit})
		f.Add(handler, tileir.Instr{Op: tileir.Store}, size, size, tile)
		f.Add(handler, tileir.Instr{Op: tileir.Return})
		if isValid {
			assert.NoError(t, f.Verify())
		} else {
			assert.ErrorContains(t, f.Verify(), "not defined on every path")
		}
	}
}

func TestRestoringFunctionCannotShareItsConfig(t *testing.T) {
	f := tileir.Func{Border: tileir.RestoreConfig}
	entry := f.AddBlock()
	f.Add(entry, tileir.Instr{Effects: tileir.SharedCall})
	f.Add(entry, tileir.Instr{Op: tileir.Return})
	assert.ErrorContains(t, f.Verify(), "cannot share")
}
