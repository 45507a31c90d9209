package check

import "github.com/tilecfg/tilecfg/internal/scratch"

// claimSet remembers from which blocks and events each claim has been followed.
// It is a hash table of its own because a Go map took a third of the checker's time.
type claimSet struct {
	buckets []bucket
	used    int
	memory  *scratch.Arena
}

// bucket has a bit for each of 64 nodes. It is free if they are all clear.
type bucket struct {
	claim claim
	page  int32
	bits  uint64
}

// add reports whether the claim is new at the node.
func (s *claimSet) add(c *claim, node int32) bool {
	if 2*s.used >= len(s.buckets) {
		old := s.buckets
		s.buckets = scratch.Make[bucket](s.memory, max(64, 4*len(old)))
		for i := range old {
			if b := &old[i]; b.bits != 0 {
				*s.find(&b.claim, b.page) = *b
			}
		}
	}
	b, bit := s.find(c, node/64), uint64(1)<<(node%64)
	if b.bits == 0 {
		b.claim, b.page = *c, node/64
		s.used++
	}
	isNew := b.bits&bit == 0
	b.bits |= bit
	return isNew
}

func (s *claimSet) find(c *claim, page int32) *bucket {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(c.kind) | uint64(c.half)<<4 | uint64(c.place)<<5
	for _, part := range [...]uint64{uint64(c.value), uint64(c.shape[0]), uint64(c.shape[1]), uint64(page)} {
		hash = (hash*golden ^ hash>>32) + part
	}
	for i := int(hash * golden >> 32); ; i++ {
		if b := &s.buckets[i&(len(s.buckets)-1)]; b.bits == 0 || b.page == page && b.claim == *c {
			return b
		}
	}
}
