// Package regalloc decides which tile register holds which value, and where
// values are spilled, reloaded and copied.
//
// Under one config a register has one shape, so both allocators share the
// registers among shapes. [Fast] walks each block backwards and keeps nothing in
// registers between blocks. [Global] keeps values in place through loops and
// phis, and evicts the value that is cheapest to do without.
package regalloc
