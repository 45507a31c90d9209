package toolchain

import (
	"io"
	"strings"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/format/bitcode"
)

// Allocate runs a job for which [Job.MayHaveTiles] holds, with its tiles allocated. The caller writes the job's output.
// Without tiles, the result is what clang alone gives, or else it is marked inexact. There are three ways to it:
//
//   - If no source speaks of tiles, the job runs whole. That stands if it succeeds and makes no tile instruction.
//   - If only a header does, the halves meet in bitcode, which gives clang's very bytes for most jobs.
//   - If the source itself does, they meet in text, which saves a conversion.
func (s *Session) Allocate(job Job) (Compiled, error) {
	c := splitJob{Session: s, job: job, allocate: tilecfg.RunIR, backEnd: backEndOf(job)}
	if !job.CanRepeat() {
		return c.runOnBitcode()
	}
	switch where := s.findMention(job); {
	case where == inSource:
		out, err := c.runOnText()
		out.Inexact = true
		return out, err
	case where == nowhere && !job.endsInIR():
		if err := s.protect(job); err != nil {
			return Compiled{}, err
		}
		var stdout, stderr strings.Builder
		code, err := c.produce(job.making(job.action(), c.irPath()), &stdout, &stderr)
		if err == nil && !mayHaveTileCode(code, job.action()) {
			_, _ = io.WriteString(s.Stdout, stdout.String())
			_, _ = io.WriteString(s.Stderr, stderr.String())
			return Compiled{Code: code}, nil
		}
	}
	return c.runOnBitcode()
}

// seesTheSplit are the options that record the command line or the module's name, or that gather from both halves.
var seesTheSplit = []string{
	"-gcodeview", "-fembed-bitcode=", "-ffat-lto-objects", "-stack-usage-file ", "-opt-record-file ", "-ftime-trace=",
	"-stats-file=", "-verify", "-verify=", "-v",
}

// showsTheSplit reports whether two halves may make other bytes than the whole job. The comments in assembly name
// blocks, whose names only the whole job discards. Bitcode loses the order in which optimised code refers to variables.
func showsTheSplit(job Job) bool {
	kind := job.Value("-debug-info-kind=")
	tracksVariables := kind != "" && !strings.HasPrefix(kind, "line-") && !isUnoptimised(job.level())
	return tracksVariables || job.action() == emitAssembly || job.Has(seesTheSplit...)
}

func (c *splitJob) runOnBitcode() (out Compiled, err error) {
	endsInIR := c.job.endsInIR()
	front := c.job.making(c.job.action(), c.irPath())
	if !endsInIR {
		front = c.frontEnd(emitBitcode).with("-emit-llvm-uselists") // the order of uses shows in the code
		c.Preload(c.job[0], 2)                                      // the second is for whichever step follows
	}
	ir, err := c.runFrontEnd(front)
	switch {
	case err != nil:
		return out, err
	case front.action() == emitBitcode && !bitcode.Is(ir):
		return out, ErrNoIR
	case bitcode.MayUseTiles(ir):
		out, err = c.finish(func() (string, bool, error) { return c.textOf(ir) })
		out.Inexact = true // if the name was only in a string
		return out, err
	}
	if endsInIR {
		return Compiled{Code: ir}, nil
	}
	out.Inexact = showsTheSplit(c.job)
	var code, messages strings.Builder
	err = c.run(c.backEnd.reading(c.irPath()), &code, &messages)
	_, _ = io.WriteString(c.Stderr, strings.ReplaceAll(messages.String(), c.irPath(), c.name()))
	// The back end lacks the source, and so words its messages differently.
	out.Code, out.Inexact = code.String(), out.Inexact || err != nil || messages.Len() > 0
	return out, err
}

// textOf returns the text of what the front end has made, with source locations if reports need them.
func (c *splitJob) textOf(ir string) (text string, located bool, err error) {
	// A split LTO unit is two modules, which no reader takes.
	if (c.Tiles.Explain && !c.hasLocations() || c.job.Has("-fsplit-lto-unit")) && c.job.CanRepeat() {
		text, err = c.produce(c.textJob(c.Tiles.Explain), io.Discard, io.Discard)
		return text, c.Tiles.Explain || c.hasLocations(), err
	}
	if !bitcode.Is(ir) {
		return ir, c.hasLocations(), nil
	}
	var printed strings.Builder
	reader := Job{c.job[0], "-cc1", "-triple", c.job.Value("-triple "), emitText, skipPasses, "-o", "-", "-x", "ir", c.irPath()}
	err = c.run(reader, &printed, c.Stderr)
	// The first line names the temporary file.
	_, text, _ = strings.Cut(printed.String(), "\n")
	return text, c.hasLocations(), err
}
