package tileir_test

import (
	"fmt"
	"log"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

// A backend, whose own IR is lines of text, copies strips of varying height.
func Example() {
	own := []string{"jmp b1", "v2 = next_height", "tileloadd tmm%d, [in]", "tilestored [out], tmm%d", "jmp b1 if more, else b2", "ret"}

	var f tileir.Func
	f.Reset("copy")
	entry, loop, exit := f.AddBlock(), f.AddBlock(), f.AddBlock()
	width := f.AddConstant(64)
	f.Add(entry, tileir.Instr{Op: tileir.Branch, Handle: 0})
	f.AddEdge(entry, tileir.Edge{To: loop})
	rows := f.Add(loop, tileir.Instr{Op: tileir.Opaque, Handle: 1})
	tile := f.Add(loop, tileir.Instr{Op: tileir.Load, Handle: 2}, rows, width)
	f.Add(loop, tileir.Instr{Op: tileir.Store, Handle: 3}, rows, width, tile)
	f.Add(loop, tileir.Instr{Op: tileir.Branch, Handle: 4})
	f.AddEdge(loop, tileir.Edge{To: loop, Weight: 31})
	f.AddEdge(loop, tileir.Edge{To: exit, Weight: 1})
	f.Add(exit, tileir.Instr{Op: tileir.Return, Handle: 5})

	var allocator tilecfg.Allocator
	result, err := allocator.Allocate(&f, tilecfg.Options{})
	if err != nil {
		log.Fatal(err)
	}

	e := emitter{f: &f, own: own}
	for b := range tileir.BlockID(len(f.Blocks)) {
		e.block(result.Allocation, b)
	}
	// Output:
	// b0:
	//   clear 64 bytes of config
	//   config[48], config[16] = 16, 64
	//   jmp b1
	// b1:
	//   v2 = next_height
	//   v4 = v2 & 255
	//   jmp load if config[0] != 1
	//   jmp load if config[48] != v4
	//   jmp skip
	// load:
	//   v5 = v2 & 255
	//   config[0] = 1
	//   config[48], config[16] = v5, 64
	//   ldtilecfg [config+0]
	// skip:
	//   tileloadd tmm0, [in]
	//   tilestored [out], tmm0
	//   jmp b1 if more, else b2
	// b2:
	//   tilerelease
	//   ret
}

type emitter struct {
	f       *tileir.Func
	own     []string
	guarded bool
}

func (e *emitter) block(a *tileir.Allocation, b tileir.BlockID) {
	fmt.Printf("b%d:\n", b)
	for _, phi := range a.Blocks[b].Params {
		fmt.Printf("  v%d = phi\n", phi)
	}
	for index, edit := range a.Code(e.f, b) {
		e.closeGuard(edit != nil && edit.Cold)
		at := tileir.Position{Block: b, Index: index}
		if edit == nil {
			fmt.Println(" ", e.own[e.f.At(at).Handle])
		} else {
			fmt.Println(" ", e.edit(a, edit, at))
		}
	}
	for i, edge := range a.Blocks[b].Succs {
		if len(edge.Edits)+len(edge.Args) > 0 {
			fmt.Printf("on the way to b%d, whose new phis take %v:\n", e.f.Blocks[b].Succs[i].To, edge.Args)
		}
		for _, edit := range edge.Edits {
			e.closeGuard(edit.Cold)
			fmt.Println(" ", e.edit(a, &edit, tileir.Position{}))
		}
		e.closeGuard(false)
	}
}

func (e *emitter) closeGuard(stillCold bool) {
	if e.guarded && !stillCold {
		fmt.Println("skip:")
		e.guarded = false
	}
}

func size(s tileir.Size) string {
	if n, ok := s.Constant(); ok {
		return fmt.Sprint(n)
	}
	return fmt.Sprint("v", s.Value())
}

func (e *emitter) edit(a *tileir.Allocation, edit *tileir.Edit, at tileir.Position) string {
	x, y, result := size(edit.Sizes[0]), size(edit.Sizes[1]), edit.Results[0]
	switch edit.Kind {
	case tileir.Run:
		if e.f.At(at).Op == tileir.Store {
			return fmt.Sprintf(e.own[e.f.At(at).Handle], edit.Srcs[0])
		}
		return fmt.Sprintf(e.own[e.f.At(at).Handle], edit.Dst)
	case tileir.Repeat:
		return fmt.Sprintf(e.own[e.f.At(edit.Of).Handle], edit.Dst)
	case tileir.ZeroTile:
		return fmt.Sprintf("tilezero tmm%d", edit.Dst)
	case tileir.Spill:
		return fmt.Sprintf("tilestored [slot%d, 64], tmm%d", edit.To, edit.Srcs[0])
	case tileir.Reload:
		return fmt.Sprintf("tileloadd tmm%d, [slot%d, 64]", edit.Dst, edit.From)
	case tileir.ClearSlot:
		return fmt.Sprintf("clear %d bytes of slot%d", palette.TileBytes, edit.To)
	case tileir.CopySlot:
		return fmt.Sprintf("copy %d bytes from slot%d to slot%d", palette.TileBytes, edit.From, edit.To)
	case tileir.LowByte, tileir.Move:
		return fmt.Sprintf("v%d = %s & 255", result, x)
	case tileir.FirstTrip:
		return fmt.Sprintf("v%d = %s", result, e.f.ValueName(a.Operands[edit.FirstOperand]))
	case tileir.Quarter:
		return fmt.Sprintf("v%d = %s >> 2", result, x)
	case tileir.Clamp:
		return fmt.Sprintf("v%d, v%d = %s, %s if 1 <= %[3]s <= 16 and 1 <= %[4]s <= 64, else 0, 0", result, edit.Results[1], x, y)
	case tileir.ClearConfig:
		return fmt.Sprintf("clear %d bytes of config", palette.ConfigSize)
	case tileir.SetByte:
		return fmt.Sprintf("config[%d] = %s", edit.Offset, x)
	case tileir.SetEntry:
		offsets := tileir.EntryOffsets(edit.Dst)
		return fmt.Sprintf("config[%d], config[%d] = %s, %s", offsets[0], offsets[1], x, y)
	case tileir.Expect:
		return fmt.Sprintf("jmp load if config[%d] != %s", edit.Offset, x)
	case tileir.Guard:
		e.guarded = true
		return "jmp skip\nload:"
	case tileir.LoadConfig:
		return fmt.Sprintf("ldtilecfg [config+%d]", edit.Offset)
	case tileir.Release:
		return "tilerelease"
	}
	panic("this backend describes nothing that leads to " + edit.Kind.String())
}
