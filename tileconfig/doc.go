// Package tileconfig writes the configs: palette, rows and colsb, with their clamps and guards, and the releases.
//
// [Write] is the last pass of every strategy and every format. [Run] takes MIR whose tiles somebody else has allocated:
// it finds out what each config must hold, writes it with the same code, and proves the result.
package tileconfig
