// Package endtoend tests tilecfg as a whole: kernels and random programs go through llc, the allocator and the emulator.
package endtoend
