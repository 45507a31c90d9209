// Package endtoend tests tilecfg as a whole: kernels and random programs go through it, LLVM and the emulator.
//
// By default each test takes a sample. With -soak they take all ways to compile each kernel, and many more programs.
package endtoend
