// Package transform groups the changes that are made to LLVM IR before its tiles are allocated, and holds their common tests.
package transform
