package toolchain

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
)

func headerOf(file *input.File) bitcode.Header {
	if file.Kind != input.Bitcode {
		return bitcode.Header{}
	}
	return bitcode.ReadHeader(file.Text)
}

// TextOf returns bitcode as text, and any other file as it is.
func TextOf(file *input.File) (*input.File, error) {
	if file.Kind != input.Bitcode {
		return file, nil
	}
	text, err := convertWith("llvm-dis", file, file.Text)
	return &input.File{Name: file.Name + " (as text)", Text: text, Kind: input.IR}, err
}

// BitcodeOf returns text as bitcode that the LLVM which wrote original can read.
// A summary for LTO describes the code as it was. It is made anew.
func BitcodeOf(text string, original *input.File) (string, error) {
	if !strings.Contains(text, "\n^0 = ") {
		return convertWith("llvm-as", original, text)
	}
	module := regexp.MustCompile(`\n\^\d+ = .*`).ReplaceAllString(text, "")
	if strings.Contains(module, `!"ThinLTO", i32 0}`) {
		return convertWith("opt", original, module, "-module-summary")
	}
	return convertWith("opt", original, module, "-module-summary", "-module-hash")
}

func convertWith(base string, original *input.File, data string, flags ...string) (string, error) {
	program, err := find(base, headerOf(original).Version)
	if err != nil {
		return "", fmt.Errorf("%s is bitcode, and %w", original.Name, err)
	}
	var messages strings.Builder
	converted, err := startFilter(append(Job{program.path, "-o", "-"}, flags...)).convert(original.Name, data, &messages)
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", original.Name, err, &messages)
	}
	return converted, nil
}
