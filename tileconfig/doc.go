// Package tileconfig writes the configs: palette, rows and colsb, with their clamps and guards, and the releases.
//
// [Write] is the last pass of every strategy and every format. [Run] is the same work for MIR whose tiles somebody else has allocated.
package tileconfig
