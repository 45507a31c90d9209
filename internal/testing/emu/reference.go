package emu

import (
	"regexp"
	"strings"
)

const (
	vectorType  = `(<\d+ x \w+>)`
	storeVector = "$1 = call ptr @ref_new()\n  store $2 $3, ptr $1, align 1"
)

// referenceRules each apply to one line. Vectors have packed rows, which for a plain bitcast is
// right only where rows are 64 bytes long.
var referenceRules = []struct {
	hint        string // only lines with this text can match
	pattern     *regexp.Regexp
	replacement string
}{
	{"declare", regexp.MustCompile(`^declare .*@llvm\.x86\.cast\..*`), ""},
	{".internal", regexp.MustCompile(`@llvm\.x86\.(t\w+)\.internal`), "@ref_$1"},
	{"x86_amx", regexp.MustCompile(`x86_amx (undef|poison|zeroinitializer)`), "x86_amx null"},
	{"to.tile", regexp.MustCompile(`(%\S+) = (?:tail )?call x86_amx @llvm\.x86\.cast\.vector\.to\.tile[.\w]*\(` + vectorType + ` (.*)\).*`), storeVector},
	{"bitcast", regexp.MustCompile(`(%\S+) = bitcast ` + vectorType + ` (\S+) to x86_amx.*`), storeVector},
	{"to.vector", regexp.MustCompile(`(?:tail )?call [^<\n]*` + vectorType + ` @llvm\.x86\.cast\.tile\.to\.vector[.\w]*\(x86_amx (.*)\).*`), "load $1, ptr $2, align 1"},
	{"bitcast", regexp.MustCompile(`bitcast x86_amx (\S+) to ` + vectorType + `.*`), "load $2, ptr $1, align 1"},
}

// referenceIR turns every tile into a pointer to a heap value, and every tile intrinsic into a call to the runtime.
func referenceIR(ir string) string {
	if !strings.Contains(ir, "x86_amx") {
		return ir
	}
	var out strings.Builder
	for line := range strings.Lines(ir) {
		for _, rule := range referenceRules {
			if strings.Contains(line, rule.hint) {
				line = rule.pattern.ReplaceAllString(line, rule.replacement)
			}
		}
		out.WriteString(strings.ReplaceAll(line, "x86_amx", "ptr"))
	}
	return out.String() + "\ndeclare ptr @ref_new()\n"
}
