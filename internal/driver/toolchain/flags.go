package toolchain

import (
	"slices"
	"strconv"
	"strings"
)

// amxFeatures are enabled unless the user chooses some. AMX-AVX512 is not among them, since it would
// let the compiler use AVX-512 everywhere.
var amxFeatures = []struct {
	name         string
	since, until int // LLVM versions; 0 for no limit
}{
	{name: "amx-tile"}, {name: "amx-int8"}, {name: "amx-bf16"}, {name: "amx-fp16"}, {name: "amx-complex"},
	{name: "amx-fp8", since: 20}, {name: "amx-movrs", since: 20}, {name: "amx-tf32", since: 20, until: 22},
}

var amxProcessors = []string{"sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids"}

func defaultFeatures(flags []string, version int) (names []string) {
	for _, flag := range flags {
		if cpu, ok := strings.CutPrefix(flag, "-march="); ok && slices.Contains(amxProcessors, cpu) || strings.HasPrefix(flag, "-mamx-") {
			return nil
		}
	}
	for _, f := range amxFeatures {
		if version >= f.since && (f.until == 0 || version <= f.until) {
			names = append(names, f.name)
		}
	}
	return names
}

func (c *compilation) optFlag() string { return "-O" + strconv.Itoa(c.OptLevel) }

func (c *compilation) fileType() string {
	if c.Format == Object {
		return "-filetype=obj"
	}
	return "-filetype=asm"
}

// clangArgs puts the user's flags after the defaults, which they override, and before what the next stage relies on.
func (c *compilation) clangArgs() []string {
	args := []string{c.optFlag(), "-fPIC", "-fno-crash-diagnostics"}
	for _, feature := range defaultFeatures(c.ClangFlags, c.clang.version) {
		args = append(args, "-m"+feature)
	}
	path := c.path
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") { // a flag, or a file of flags
		path = "./" + path
	}
	return slices.Concat(args, c.ClangFlags, []string{"-S", "-emit-llvm", "-o", "-", path})
}

// switches maps the clang flags that leave no trace in the IR to their counterparts in llc.
var switches = map[string]string{
	"-fpic": "-relocation-model=pic", "-fPIC": "-relocation-model=pic",
	"-fpie": "-relocation-model=pic", "-fPIE": "-relocation-model=pic",
	"-fno-pic": "-relocation-model=static", "-fno-PIC": "-relocation-model=static",
	"-fno-pie": "-relocation-model=static", "-fno-PIE": "-relocation-model=static",
	"-ffunction-sections": "-function-sections=1", "-fno-function-sections": "-function-sections=0",
	"-fdata-sections": "-data-sections=1", "-fno-data-sections": "-data-sections=0",
	"-funique-section-names": "-unique-section-names=1", "-fno-unique-section-names": "-unique-section-names=0",
	"-femulated-tls": "-emulated-tls=1", "-fno-emulated-tls": "-emulated-tls=0",
	"-fstack-size-section": "-stack-size-section=1", "-fno-stack-size-section": "-stack-size-section=0",
	"-faddrsig": "-addrsig=1", "-fno-addrsig": "-addrsig=0",
	"-fuse-init-array": "-use-ctors=0", "-fno-use-init-array": "-use-ctors=1",
	"-fzero-initialized-in-bss": "-nozero-initialized-in-bss=0", "-fno-zero-initialized-in-bss": "-nozero-initialized-in-bss=1",
	"-ffp-contract=fast": "-fp-contract=fast", "-ffp-contract=on": "-fp-contract=on", "-ffp-contract=off": "-fp-contract=off",
	"-ffast-math": "-fp-contract=fast", "-fno-fast-math": "-fp-contract=on",
	"-mtls-dialect=gnu2": "-enable-tlsdesc=1", "-mtls-dialect=gnu": "-enable-tlsdesc=0",
	"-ggdb": "-debugger-tune=gdb", "-glldb": "-debugger-tune=lldb", "-gdwarf-aranges": "-generate-arange-section=1",
}

// settings does the same for flags that have a value after "=".
var settings = map[string]string{
	"-mcmodel": "-code-model", "-mlarge-data-threshold": "-large-data-threshold", "-masm": "-x86-asm-syntax",
}

// targetSettings are needed only for IR input, since clang writes them into the IR that it makes.
var targetSettings = map[string]string{"-march": "-mcpu", "--target": "-mtriple"}

// llcArgs returns the arguments of one run of llc. All runs get the same settings, which MIR does not record.
func (c *compilation) llcArgs(stage ...string) []string {
	args := []string{c.optFlag(), "-relocation-model=pic"}
	var features, verbatim []string
	if c.isIR {
		for _, feature := range defaultFeatures(c.ClangFlags, c.llc.version) {
			features = append(features, "+"+feature)
		}
	}
	for i := 0; i < len(c.ClangFlags); i++ {
		flag := c.ClangFlags[i]
		name, value, hasValue := strings.Cut(flag, "=")
		switch {
		case flag == "-mllvm" && i+1 < len(c.ClangFlags):
			i++
			verbatim = append(verbatim, c.ClangFlags[i])
		case switches[flag] != "":
			args = override(args, switches[flag])
		case hasValue && settings[name] != "":
			args = override(args, settings[name]+"="+value)
		case !c.isIR:
		case hasValue && targetSettings[name] != "":
			args = override(args, targetSettings[name]+"="+value)
		case strings.HasPrefix(flag, "-mno-") && isVectorFeature(flag[len("-mno-"):]):
			features = append(features, "-"+flag[len("-mno-"):])
		case strings.HasPrefix(flag, "-m") && isVectorFeature(flag[len("-m"):]):
			features = append(features, "+"+flag[len("-m"):])
		}
	}
	if len(features) > 0 {
		args = append(args, "-mattr="+strings.Join(features, ","))
	}
	return slices.Concat(args, verbatim, stage, []string{"-o", "-"})
}

// isVectorFeature tells the -m flags that name vector and tile instructions from the many others.
func isVectorFeature(name string) bool {
	return slices.ContainsFunc([]string{"amx-", "avx", "sse", "ssse3", "fma", "f16c"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// override adds a name=value setting in place of any earlier one of that name.
func override(args []string, setting string) []string {
	name, _, _ := strings.Cut(setting, "=")
	return append(slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") }), setting)
}
