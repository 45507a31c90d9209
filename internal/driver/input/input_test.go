package input

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKindComesFromTheContent(t *testing.T) {
	for text, want := range map[string]Kind{
		"":                                     MIR,
		"--- |\n  ; ModuleID\n  define void":   MIR,
		"# RUN: llc\n---\nname: f":             MIR,
		"name: f\nbody: |":                     MIR,
		"%YAML 1.2\n---":                       MIR,
		"\r\n; ModuleID = 'k.c'":               IR,
		"  define void @f() {":                 IR,
		"%tile = type x86_amx":                 IR,
		"target triple = \"x86_64\"":           IR,
		"/* a comment */\ndeclare void @f()":   IR,
		"BC\xc0\xde":                           Bitcode,
		"#include <immintrin.h>":               Source,
		"/* a comment */\nint f(void);":        Source,
		"// a comment\n#include <immintrin.h>": Source,
	} {
		assert.Equal(t, want, kindOf("-", text), "%q", text)
	}
}

func TestFileThatShrinksIsAnError(t *testing.T) {
	text := strings.Repeat("0123456789", 1000)
	read, err := readInParallel("k.mir", strings.NewReader(text), len(text))
	require.NoError(t, err)
	assert.Equal(t, text, read)
	_, err = readInParallel("k.mir", strings.NewReader(text[:10]), len(text))
	assert.ErrorContains(t, err, "k.mir shrank while it was read")
}
