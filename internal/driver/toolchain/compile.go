package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/amxtype"
	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/output"
	"github.com/tilecfg/tilecfg/tileir"
)

// Format is the kind of file that Compile makes. In each, the tiles are allocated.
type Format int

// The formats.
const (
	Assembly Format = iota
	Object
	IR
	MIR
)

// FormatOf returns the format that the extension of an output file stands for.
func FormatOf(path string) (Format, error) {
	switch filepath.Ext(path) {
	case ".s":
		return Assembly, nil
	case ".o", ".obj":
		return Object, nil
	case ".ll":
		return IR, nil
	case ".mir":
		return MIR, nil
	}
	if path == output.Standard {
		return Assembly, nil
	}
	return 0, &tileir.Error{File: path, Cause: "the output's name does not say what to make", Advice: "end it in .s, .o, .ll or .mir, or pass --emit"}
}

// Options says how to compile.
type Options struct {
	Format Format
	Level  string // what follows -O; "2" if it is empty
	Tiles  tilecfg.Options
	// ClangFlags mean what they mean to clang.
	ClangFlags []string
	// Clang and LLC name the tools. Clang is looked for on PATH if it is empty. An llc generates the code only if it is named, or is all there is.
	Clang, LLC string
	// Output is where the caller will put the code. Clang names other files after it, as for -MD.
	Output string
	// Inputs and Targets are the other files that the caller reads and will write. See [Session].
	Inputs  []string
	Targets []output.Target
	// Commands, if set, receives each command line, quoted for a shell.
	Commands io.Writer
	// Diagnostics receives what the tools print. If it is nil, errors include that.
	Diagnostics io.Writer
}

// Compile compiles a file of C, C++, LLVM IR or bitcode, or the standard input for "-".
func Compile(path string, opts Options) (Compiled, error) {
	if path == output.Standard || !input.IsSource(path) {
		file, err := input.Read(path)
		if err != nil {
			return Compiled{}, err
		}
		return CompileFile(path, file, opts)
	}
	if _, err := os.Stat(path); err != nil {
		return Compiled{}, err
	}
	return CompileFile(path, &input.File{Name: path, Kind: input.Source}, opts)
}

// CompileFile is Compile for a file that has been read.
func CompileFile(path string, file *input.File, opts Options) (Compiled, error) {
	var messages strings.Builder
	c := compilation{Options: opts, path: path, file: file}
	c.Level, c.Output = cmp.Or(c.Level, "2"), cmp.Or(c.Output, output.Standard)
	if c.Diagnostics == nil {
		c.Diagnostics = &messages
	}
	compiled, err := c.run()
	if failed, ok := errors.AsType[*ToolError](err); ok {
		err = fmt.Errorf("%s failed on %s: %w%s", filepath.Base(failed.Tool), file.Name, failed.Err, strings.TrimRight("\n"+messages.String(), "\n"))
	}
	return compiled, err
}

type compilation struct {
	Options
	tools
	path     string
	file     *input.File
	language string // for -x; empty if the name tells
	session  Session
}

func (c *compilation) run() (compiled Compiled, err error) {
	if err := c.checkInput(); err != nil {
		return compiled, err
	}
	c.tools, err = c.chooseTools()
	if err != nil {
		return compiled, err
	}
	c.session = Session{
		Tiles: c.Tiles, Stdout: c.Diagnostics, Stderr: c.Diagnostics, Commands: c.Commands, Stdin: c.file.Text,
		Inputs: c.Inputs, Targets: c.Targets,
	}
	if c.Output != output.Standard {
		c.session.Stdout = os.Stdout // for -MF -
	}
	for _, flag := range c.ClangFlags {
		if path, isResponseFile := strings.CutPrefix(flag, "@"); isResponseFile {
			c.session.Inputs = append(slices.Clip(c.session.Inputs), path)
		}
	}
	if err := output.Clash(append([]string{c.path}, c.session.Inputs...), c.Targets...); err != nil {
		return compiled, err
	}
	if c.clang.path == "" {
		return c.runLLCAlone()
	}
	if err := c.session.Open(); err != nil {
		return compiled, err
	}
	defer c.session.Close()
	c.session.Preload(c.clang.path, 1)
	jobs, err := c.plan()
	if err != nil {
		return compiled, err
	}
	return c.runJobs(jobs)
}

func (c *compilation) checkInput() error {
	flags := Job(c.ClangFlags)
	extension := filepath.Ext(c.path)
	switch {
	case flags.Has("-o", "--output", "--output="):
		return errors.New("-o is among the flags for clang; put it before --")
	case c.file.Kind == input.IR || c.file.Kind == input.Bitcode || extension == ".ll" || extension == ".bc":
		c.language = "ir"
	case input.IsSource(c.path) || slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-x") }):
	case c.path == output.Standard && !strings.HasPrefix(c.file.Text, "---"):
		c.language = "c"
	default:
		return &tileir.Error{File: c.file.Name, Cause: "this is not C, C++ or LLVM IR", Advice: "give a .c, .cpp, .ll or .bc file, or name the language with -- -x"}
	}
	return nil
}

// plan asks for position-independent code, unless the target has no such thing.
func (c *compilation) plan() ([]Job, error) {
	plan, err := c.session.Plan(c.clang.path, c.clangArgs("-fPIC"), false)
	if err != nil {
		plan, err = c.session.Plan(c.clang.path, c.clangArgs(), false)
	}
	_, _ = io.WriteString(c.Diagnostics, plan.Messages)
	if err == nil && !slices.ContainsFunc(plan.Jobs, Job.MayHaveTiles) {
		err = errors.New("with these flags clang generates no x86-64 code; drop those that choose another action, or add -- --target=x86_64-linux-gnu")
	}
	return plan.Jobs, err
}

// clangArgs puts the user's flags after the defaults, which they override.
func (c *compilation) clangArgs(defaults ...string) []string {
	args := append([]string{"-O" + c.Level}, defaults...)
	for _, feature := range defaultFeatures(c.ClangFlags, c.clang.version) {
		args = append(args, "-m"+feature)
	}
	if c.language == "ir" {
		args = append(args, c.targetOfModule())
	}
	args = append(args, c.ClangFlags...)
	args = append(args, [...][]string{Assembly: {"-S"}, Object: {"-c"}, IR: {"-S", "-emit-llvm"}, MIR: {"-S"}}[c.Format]...)
	if c.language != "" {
		args = append(args, "-x", c.language)
	}
	return append(args, "-o", asOperand(c.Output), asOperand(c.path))
}

// targetOfModule returns the flag that keeps clang from replacing the target that IR names.
func (c *compilation) targetOfModule() string {
	triple := headerOf(c.file).Triple
	if c.file.Kind == input.IR {
		match := regexp.MustCompile(`(?m)^\s*target\s+triple\s*=\s*"([^"]+)"`).FindStringSubmatch(c.file.Text)
		if match != nil {
			triple = match[1]
		}
	}
	if triple == "" {
		return "-Wno-override-module"
	}
	return "--target=" + triple
}

// asOperand keeps a path from being taken for a flag, or for a file of flags.
func asOperand(path string) string {
	if path != output.Standard && (strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@")) {
		return "./" + path
	}
	return path
}

// runJobs runs the jobs, of which there are several with an external assembler or -save-temps.
// The result goes to a temporary file then, so that a failure leaves the output alone.
func (c *compilation) runJobs(jobs []Job) (compiled Compiled, err error) {
	final, result := asOperand(c.Output), c.session.Temporary("result")
	for i, job := range jobs {
		if !job.MayHaveTiles() {
			if !job.IsClang() {
				job = slices.Clone(job)
				for j := slices.Index(job, final); j >= 0; j = slices.Index(job, final) {
					job[j] = result
				}
			}
			err = c.session.Run(job)
		} else {
			compiled, err = c.split(job)
			if err != nil || i == len(jobs)-1 {
				return compiled, err
			}
			err = output.WriteBytes(job.Output(), []byte(compiled.Code))
		}
		if err != nil {
			return compiled, err
		}
	}
	code, err := os.ReadFile(result)
	compiled.Code = string(code)
	return compiled, err
}

func (c *compilation) split(job Job) (Compiled, error) {
	split := splitJob{Session: &c.session, job: job, allocate: tilecfg.RunIR, backEnd: backEndOf(job)}
	if c.file.Kind == input.IR {
		split.original = c.file
	}
	// A pipe has been read already, and LLVM refuses the byte order mark that the text has lost.
	info, err := os.Stat(job.Input())
	if err == nil && job.Input() == asOperand(c.path) && c.file.Text != "" && info.Size() != int64(len(c.file.Text)) {
		split.job = job.reading(output.Standard)
	}
	// LLVM parses a constant tile, but crashes on it later. Lowering makes a tilezero of it.
	if c.file.Kind == input.IR && job.Input() == asOperand(c.path) && regexp.MustCompile(`x86_amx(?: |[^\n(]*\[ *)zeroinitializer`).MatchString(c.file.Text) {
		var lowered strings.Builder
		if err := amxtype.Lower(&lowered, c.file.Reader(), amxtype.Options{Name: c.file.Name}); err != nil {
			return Compiled{}, err
		}
		c.session.Stdin, split.job = lowered.String(), job.reading(output.Standard)
	}
	level := job.level()
	if c.llc.path != "" && c.Format != IR {
		split.backEnd = c.llcJob(level, job.Value("-mrelocation-model "), job.Value("-target-cpu "), job.Values("-target-feature "))
	} else if c.Format == MIR && split.backEnd != nil {
		split.backEnd = split.backEnd.with("-mllvm", cut(level))
	}
	if c.Format != MIR {
		return split.runOnText()
	}
	split.allocate = lowerForMIR(level)
	return c.allocateMIR(split.runOnText())
}
