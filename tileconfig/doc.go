// Package tileconfig writes palette, rows and colsb into the 64-byte config in a stack slot.
//
// [Run] is the pass on its own, for MIR whose tiles somebody else has allocated.
// [Slot] writes the instructions, for Run and for tilecfg's own allocators.
package tileconfig
