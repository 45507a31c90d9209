// Package opaque lets a public type carry internal state without naming its type.
// The public type embeds a Box under an unexported alias, and only code that imports this package can open it.
package opaque

// Box holds the state. The zero Box is empty.
type Box[T any] struct{ content *T }

func (b *Box[T]) box() *Box[T] { return b }

// Carrier is a type that embeds a Box.
type Carrier[T any] interface{ box() *Box[T] }

// Get returns what c carries, or nil.
func Get[T any](c Carrier[T]) *T { return c.box().content }

// Set makes c carry some content.
func Set[T any](c Carrier[T], content *T) { c.box().content = content }

// Open is Get for a pointer that a user has passed, which may be nil.
func Open[T any, P interface {
	comparable
	Carrier[T]
}](c P) *T {
	var null P
	if c == null {
		return nil
	}
	return c.box().content
}
