package scratch

// Holder lets a public type carry an Arena without naming it: embed it under an unexported alias.
type Holder struct{ arena *Arena }

func (h *Holder) holder() *Holder { return h }

// Carrier is a type that embeds a Holder.
type Carrier interface{ holder() *Holder }

// Of returns the arena that c was lent, or nil.
func Of(c Carrier) *Arena { return c.holder().arena }

// Lend makes all later work on c take its memory from an arena.
func Lend(c Carrier, a *Arena) { c.holder().arena = a }
