// Package tileconfig writes palette, rows and colsb into the 64-byte config in a stack slot.
package tileconfig
