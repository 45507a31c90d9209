package x86

import (
	"iter"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

// Mention is a physical register that an instruction defines or reads.
type Mention struct {
	Name    string // without its dollar sign
	Defines bool
}

// Mentions yields the physical registers of an instruction, other than $noreg and reads that are flagged undef.
func Mentions(in *machine.Instr) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		code, results := in.String(), len(in.Results())
		for at := 0; ; {
			next := strings.IndexByte(code[at:], '$')
			if next < 0 {
				return
			}
			dollar := at + next
			name := registerName(code[dollar+1:])
			if at = dollar + 1 + len(name); name == "noreg" {
				continue
			}
			defines, undefined := dollar < results, false
			for flags := code[strings.LastIndexByte(code[:dollar], ',')+1 : dollar]; flags != ""; {
				var flag string
				flag, flags, _ = strings.Cut(flags, " ")
				defines, undefined = defines || flag == "def" || flag == "implicit-def", undefined || flag == "undef"
			}
			if (defines || !undefined) && !yield(Mention{name, defines}) {
				return
			}
		}
	}
}

// registerName returns the name that a text starts with.
func registerName(text string) string {
	end := 0
	for end < len(text) && (text[end]-'a' < 26 || text[end]-'0' < 10) {
		end++
	}
	return text[:end]
}

// ReadsFlags reports whether an instruction reads $eflags.
func ReadsFlags(in *machine.Instr) bool { return hasMention(in, Mention{Name: "eflags"}) }

// SetsFlags reports whether an instruction changes $eflags.
func SetsFlags(in *machine.Instr) bool {
	return in.Kind == machine.Call || hasMention(in, Mention{Name: "eflags", Defines: true})
}

func hasMention(in *machine.Instr, wanted Mention) bool {
	for mention := range Mentions(in) {
		if mention == wanted {
			return true
		}
	}
	return false
}
