package locate

import (
	"path/filepath"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// File is a source file that debug information names.
type File struct {
	// Path is its name with the compiler's directory.
	Path string
	// MD5 is the checksum of its content in hex, or "".
	MD5 string
}

func fileOf(name, directory, checksumKind, checksum string) File {
	file := File{Path: name}
	if !filepath.IsAbs(name) {
		file.Path = filepath.Join(directory, name)
	}
	if checksumKind == "CSK_MD5" {
		file.MD5 = checksum
	}
	return file
}

// deepestInlining bounds the walks through inlined calls, which bad input can make endless.
const deepestInlining = 256

// isLibrary reports whether a file belongs to the compiler or the system, so that its author is somebody else.
func isLibrary(name string) bool {
	return strings.HasSuffix(name, "intrin.h") || strings.HasPrefix(name, "/usr/include/") || strings.HasPrefix(name, "/rustc/") ||
		strings.Contains(name, "/include/c++/") || strings.Contains(name, "/lib/clang/")
}

// IR finds the lines of one function of LLVM IR. It serves one goroutine.
type IR struct {
	// Files has the files of the locations that have been found, by name.
	Files map[string]File

	f     *llvmir.Function
	found map[string]Location // by the text of a debug location
}

// NewIR returns the lines of a function.
func NewIR(f *llvmir.Function) *IR {
	return &IR{Files: map[string]File{}, f: f, found: map[string]Location{}}
}

// Subprogram returns the function's own debug information.
func (x *IR) Subprogram() llvmir.Node {
	attributes := x.f.Attributes()
	for token := attributes.First; token < int32(len(x.f.Tokens))-1 && token < x.f.Instrs[0].First; token++ {
		if x.f.Text(token) == "!dbg" {
			return x.f.Module.Node(x.f.Text(token + 1))
		}
	}
	return llvmir.Node{}
}

// Start returns where the source declares the function.
func (x *IR) Start() (Location, bool) {
	function := x.Subprogram()
	at := x.location(function.Child("file"), function.Number("line"), 0)
	return at, at.Line > 0
}

// Near returns the place in the source of an instruction, or of the nearest in its block that has one.
func (x *IR) Near(instr int32) (Location, bool) {
	block := x.f.Blocks[x.f.Instrs[instr].Block]
	return nearest(int(instr-block.First), int(block.End-block.First), func(i int) Location {
		return x.of(&x.f.Instrs[block.First+int32(i)])
	})
}

// of returns the innermost place of an instruction that is not in a library.
func (x *IR) of(in *llvmir.Instr) Location {
	if in.Op == llvmir.DebugRecord || in.Op == llvmir.Phi {
		return Location{}
	}
	// The branch that closes a loop stands for its "for" or "while", whose place comes second in the loop's node.
	if _, rest, isLatch := strings.Cut(x.loopNode(in), ","); isLatch {
		start, _, _ := strings.Cut(rest, ",")
		if at := x.resolve(strings.Trim(start, " }")); at.Line > 0 {
			return at
		}
	}
	return x.resolve(x.f.Attachment(in, "!dbg"))
}

func (x *IR) loopNode(in *llvmir.Instr) string {
	if in.Op != llvmir.Branch {
		return ""
	}
	return x.f.Attachment(in, "!llvm.loop")
}

// resolve reads a debug location, given by name or spelled out.
func (x *IR) resolve(text string) Location {
	at, known := x.found[text]
	if known || text == "" {
		return at
	}
	node := x.f.Module.Node(text)
	for depth := 0; depth < deepestInlining && node.Field("scope") != ""; depth++ {
		at = x.location(node.Child("scope").Child("file"), node.Number("line"), node.Number("column"))
		if at.Line > 0 && !isLibrary(at.File) {
			break
		}
		node = node.Child("inlinedAt")
	}
	x.found[text] = at
	return at
}

func (x *IR) location(file llvmir.Node, line, column int) Location {
	name := file.String("filename")
	if name == "" || line == 0 {
		return Location{}
	}
	if _, known := x.Files[name]; !known {
		x.Files[name] = fileOf(name, file.String("directory"), file.Field("checksumkind"), file.String("checksum"))
	}
	return Location{name, line, column}
}

// nearest returns the location of one of count instructions, or of a neighbour if it has none.
func nearest(at, count int, locationOf func(int) Location) (Location, bool) {
	const reach = 16
	for distance := range reach {
		for _, i := range [...]int{at + distance, at - distance - 1} {
			if i < 0 || i >= count {
				continue
			}
			if found := locationOf(i); found.Line > 0 {
				return found, true
			}
		}
	}
	return Location{}, false
}
