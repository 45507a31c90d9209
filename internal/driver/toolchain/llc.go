package toolchain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
)

// tools are the programs of a compilation. The path of one that is not used is empty.
type tools struct{ clang, llc tool }

// chooseTools leaves code generation to clang. An llc does it instead if the user names one, or if there is no clang
// and the input needs none; but never with a flag that only clang's back end understands.
func (c *compilation) chooseTools() (chosen tools, err error) {
	if c.LLC != "" {
		chosen.llc, err = named("llc", c.LLC)
		if err != nil {
			return chosen, err
		}
	}
	chosen.clang, err = c.findClang(chosen.llc)
	if err != nil {
		if c.Clang != "" || c.language != "ir" || len(c.ClangFlags) > 0 {
			return chosen, err
		}
		if c.LLC == "" {
			llcs := installed("llc")
			if len(llcs) == 0 {
				return chosen, err
			}
			chosen.llc = llcs[0]
		}
		fmt.Fprintf(c.Diagnostics, "tilecfg: warning: there is no clang to go with %s, so %s is not optimised\n", chosen.llc.path, c.file.Name)
		return chosen, nil
	}
	if c.LLC == "" {
		return chosen, nil
	}
	flag := firstBackEndFlag(c.ClangFlags)
	if flag != "" {
		fmt.Fprintf(c.Diagnostics, "tilecfg: warning: llc does not take %s, so %s generates the code\n", flag, chosen.clang.path)
		chosen.llc = tool{}
	}
	return chosen, nil
}

// findClang prefers the clang that can read the input. Only one of llc's version is sure to write IR that llc understands.
func (c *compilation) findClang(llc tool) (tool, error) {
	if c.Clang != "" {
		return named("clang", c.Clang)
	}
	if llc.version != 0 {
		return ofVersion("clang", llc)
	}
	return find("clang", headerOf(c.file).Version)
}

// firstBackEndFlag returns a flag that is not known to have all its effect on the IR, or "".
func firstBackEndFlag(flags []string) string {
	endsInIR := regexp.MustCompile(`^(?:[^-@]|-(?:[DUIWMOx]|i|w$|g\d?$|gline-tables-only$|std=|-target=|march=|mtune=|m(?:no-)?(?:amx|avx|fma|sse)|f(?:no-)?(?:exceptions|rtti|pic|PIC|pie|PIE)$))`)
	i := slices.IndexFunc(flags, func(flag string) bool { return !endsInIR.MatchString(flag) || strings.HasPrefix(flag, "-Wa,") })
	if i < 0 {
		return ""
	}
	return flags[i]
}

// llcJob returns the back end for a target. The processor and features are for functions that name none.
func (c *compilation) llcJob(level, relocations, cpu string, features []string) Job {
	if !slices.Contains([]string{"", "0", "1", "2", "3"}, level) {
		level = "2" // functions carry -Os and -Oz as attributes
	}
	job := Job{c.llc.path, "-O" + cmp.Or(level, "0"), "-relocation-model=" + relocations, "-mcpu=" + cpu, "-mattr=" + strings.Join(features, ",")}
	return append(job, [...]string{Assembly: "-filetype=asm", Object: "-filetype=obj", MIR: cut(level)}[c.Format], "-o", "-")
}

// runLLCAlone compiles IR as it is.
func (c *compilation) runLLCAlone() (compiled Compiled, err error) {
	text, err := TextOf(c.file)
	if err != nil {
		return compiled, err
	}
	allocate, options := tilecfg.RunIR, c.Tiles
	if c.Format == MIR {
		allocate = lowerForMIR(c.Level)
	}
	options.FileName = text.Name
	var allocated strings.Builder
	compiled.Results, err = allocate(&allocated, text.Reader(), options)
	compiled.Code = allocated.String()
	if err != nil || c.Format == IR {
		return compiled, err
	}
	var features []string
	for _, feature := range defaultFeatures(nil, c.llc.version) {
		features = append(features, "+"+feature)
	}
	llc := startFilter(c.llcJob(c.Level, "pic", "x86-64", features))
	compiled.Code, err = c.session.convert(llc, c.file.Name, compiled.Code, c.Diagnostics)
	if c.Format == MIR {
		return c.allocateMIR(compiled, err)
	}
	return compiled, err
}
