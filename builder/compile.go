package builder

import (
	"errors"
	"sync"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// workspace is memory that one call borrows. Getting it anew would take longer than compiling a small kernel.
type workspace struct {
	allocator tilecfg.Allocator
	memory    scratch.Arena
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) giveBack() {
	w.memory.Reset()
	workspaces.Put(w)
}

// Compile is Finish, a checked allocation, and List. Beside a [*tilecfg.OverheadError] it still returns the listing.
func (b *Builder[T]) Compile(options tilecfg.Options) (*Listing[T], error) {
	if b.model == nil && b.err == nil {
		b.enter("Compile")
		b.finish(options.TileFree)
	}
	if b.err != nil {
		return nil, b.err
	}
	if options.StopAfter != tilecfg.TileConfig {
		return nil, errors.New("builder: a listing needs every pass; leave Options.StopAfter out")
	}
	w := borrowWorkspace()
	defer w.giveBack()
	allocator := &w.allocator
	if options.Explain || options.FailOn != 0 || options.AllowBadShapes {
		allocator = new(tilecfg.Allocator) // a report or a warning may refer to its memory
	}
	result, err := allocator.Allocate(&b.model.Func, options)
	if result == nil {
		return nil, err
	}
	return b.list(result, &w.memory), err
}

// Finish ends the building. It returns the function, for a [tilecfg.Allocator] or for package tiletest, or the first mistake as a [*tileir.Error].
func (b *Builder[T]) Finish() (*tileir.Func, error) {
	if b.model == nil && b.err == nil {
		b.enter("Finish")
		b.finish(nil)
	}
	if b.err != nil {
		return nil, b.err
	}
	return &b.model.Func, nil
}
