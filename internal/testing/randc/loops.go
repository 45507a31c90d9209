package randc

import "slices"

// These loops have no branch and no call, so tilecfg may split, schedule and unroll them.

// blockProduct is the inner loop of a matrix product, with up to 12 sums.
func (g *generator) blockProduct() {
	g.block("", func() {
		height, width, depth := pick(g, g.dims), pick(g, g.dims), pick(g, g.dims)
		rows, columns := 1+g.rng.IntN(4), 1+g.rng.IntN(3)
		sums := g.declareTiles(rows*columns, height, width)
		g.loopAround(func() {
			as, bs := g.loadTiles(rows, height, depth), g.loadTiles(columns, depth, width)
			for _, i := range g.rng.Perm(len(sums)) {
				g.multiply(sums[i], as[i/columns], bs[i%columns])
			}
			g.maybeStore(sums)
		})
	}, "")
}

// pipeline loads a factor some trips ahead of its use.
func (g *generator) pipeline() {
	g.block("", func() {
		height, width, depth := pick(g, g.dims), pick(g, g.dims), pick(g, g.dims)
		sums, ahead := g.declareTiles(1+g.rng.IntN(2), height, width), g.declareTiles(1+g.rng.IntN(3), height, depth)
		g.loopAround(func() {
			ring := slices.Concat(ahead, g.loadTiles(1, height, depth))
			for _, sum := range sums {
				g.multiply(sum, ring[0], g.factor(depth, width))
			}
			for i := range ahead {
				g.line("%s.tile = %s.tile;", ring[i], ring[i+1])
			}
			g.maybeStore(sums)
		})
	}, "")
}

func (g *generator) maybeStore(sums []tile) {
	if g.oneIn(4) {
		g.store(pick(g, sums))
	}
}

func (g *generator) declareTiles(count int, height, width string) []tile {
	for range count {
		g.declareTile(height, width)
	}
	return g.tiles[len(g.tiles)-count:]
}

func (g *generator) loadTiles(count int, height, width string) []tile {
	tiles := make([]tile, count)
	for i := range tiles {
		tiles[i] = g.newTile(height, width)
		g.load(tiles[i])
	}
	return tiles
}
