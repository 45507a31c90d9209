package check

import "github.com/tilecfg/tilecfg/internal/analysis/scratch"

// claimSet remembers from which nodes and events each claim has been followed. Each page
// of 64 nodes has a small hash table of its own, which keeps a huge function in the cache.
type claimSet struct {
	pages  []page
	spare  []bucket
	memory *scratch.Arena
}

type page struct {
	buckets []bucket // a power of two of them
	used    int
}

// bucket has a bit for each node of its page. It is free if they are all clear.
type bucket struct {
	claim claim
	bits  uint64
}

// add reports whether the claim is new at the node.
func (s *claimSet) add(c *claim, node int32) bool {
	p := &s.pages[node/64]
	if 4*p.used >= 3*len(p.buckets) {
		s.grow(p)
	}
	b, bit := p.find(c), uint64(1)<<(node%64)
	if b.bits == 0 {
		b.claim = *c
		p.used++
	}
	isNew := b.bits&bit == 0
	b.bits |= bit
	return isNew
}

func (s *claimSet) grow(p *page) {
	old, size := p.buckets, max(16, 4*len(p.buckets))
	if len(s.spare) < size {
		s.spare = scratch.Make[bucket](s.memory, max(size, min(64*len(s.pages), 4096)))
	}
	p.buckets, s.spare = s.spare[:size], s.spare[size:]
	for i := range old {
		if b := &old[i]; b.bits != 0 {
			*p.find(&b.claim) = *b
		}
	}
}

func (p *page) find(c *claim) *bucket {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(c.kind) | uint64(c.half)<<4 | uint64(c.reg)<<5 | uint64(c.slot)<<8
	for _, part := range [...]uint64{uint64(c.value), uint64(c.shape[0]), uint64(c.shape[1])} {
		hash = (hash*golden ^ hash>>32) + part
	}
	for i := int(hash * golden >> 32); ; i++ {
		if b := &p.buckets[i&(len(p.buckets)-1)]; b.bits == 0 || b.claim == *c {
			return b
		}
	}
}
