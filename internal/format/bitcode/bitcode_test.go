package bitcode_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tilecfg/tilecfg/internal/format/bitcode"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

func TestHeader(t *testing.T) {
	for _, version := range llvmtest.Versions {
		for _, triple := range []string{"x86_64-pc-windows-msvc", "x86_64-apple-macosx14.0.0"} {
			data := llvmtest.Run(t, "llvm-as-"+version, `target triple = "`+triple+`"
				declare x86_amx @llvm.x86.tilezero.internal(i16, i16)`)
			header := bitcode.ReadHeader(data)
			assert.Equal(t, version+" "+triple, strconv.Itoa(header.Version)+" "+header.Triple)
			assert.True(t, bitcode.Is(data) && bitcode.IsWhole(data) && bitcode.MayUseTiles(data))
			for size := range len(data) / 2 {
				bitcode.ReadHeader(data[:size])
				assert.False(t, bitcode.IsWhole(data[:size]))
			}
		}
	}
}

func TestFixedRegistersAreNoTiles(t *testing.T) {
	assert.False(t, bitcode.MayUseTiles(llvmtest.Run(t, "llvm-as-22", "declare void @llvm.x86.tilezero(i8)")))
}
