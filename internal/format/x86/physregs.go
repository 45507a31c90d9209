package x86

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
)

// Busy says what code inserted at some point would have to leave alone.
type Busy uint8

const (
	// Flags means that $eflags is live.
	Flags Busy = 1 << iota
	// FlagsLeave means that the same flags are live into a successor.
	FlagsLeave
	// Pinned means that the block cannot be split: a call sequence is open, or another physical register is live.
	Pinned
)

// PhysRegs finds out what is busy where, a block at a time and only when asked.
type PhysRegs struct {
	f     *machine.Function
	live  []string
	reads []string
	table []Busy
}

// NewPhysRegs does no work yet.
func NewPhysRegs(f *machine.Function) *PhysRegs { return &PhysRegs{f: f} }

// Entering returns what is busy on the edges into a block.
func (p *PhysRegs) Entering(b machine.BlockID) Busy {
	p.live = p.live[:0]
	return p.withLiveIns(0, &p.f.Blocks[b])
}

func (p *PhysRegs) withLiveIns(busy Busy, block *machine.Block) Busy {
	for _, names, more := strings.Cut(block.LiveIns(), "$"); more; {
		var name string
		name, names, more = strings.Cut(names, "$")
		if name = family(registerName(name)); name == "eflags" {
			busy |= Flags | FlagsLeave
		} else if name != "" {
			busy |= Pinned
			p.use(name)
		}
	}
	if block.InCallFrame() {
		busy |= Pinned
		p.use(callFrame)
	}
	return busy
}

// callFrame stands in the list of live registers for an open call sequence.
const callFrame = "call frame"

func (p *PhysRegs) use(name string) {
	if !slices.Contains(p.live, name) {
		p.live = append(p.live, name)
	}
}

func (p *PhysRegs) define(name string) {
	if i := slices.Index(p.live, name); i >= 0 {
		p.live = slices.Delete(p.live, i, i+1)
	}
}

// InBlock returns what is busy before each instruction of a block, and at its end. The next call overwrites the result.
func (p *PhysRegs) InBlock(b machine.BlockID) []Busy {
	block := &p.f.Blocks[b]
	p.table = slices.Grow(p.table[:0], len(block.Instrs)+1)
	table := p.table[:len(block.Instrs)+1]
	p.live = p.live[:0]
	var busy Busy
	for _, succ := range block.Succs {
		if target := &p.f.Blocks[succ.Block]; !target.IsLandingPad() {
			busy = p.withLiveIns(busy, target)
		}
	}
	table[len(block.Instrs)] = busy
	for i := len(block.Instrs) - 1; i >= 0; i-- {
		switch in := &block.Instrs[i]; in.Kind {
		case machine.Debug, machine.Phi:
		case machine.FrameDestroy:
			p.use(callFrame)
			busy = 0
		case machine.FrameSetup:
			p.define(callFrame)
			busy = 0
		default:
			if !p.hasOnlyVirtuals(in) {
				busy = p.stepBack(busy, in)
			}
		}
		if busy &^= Pinned; len(p.live) > 0 {
			busy |= Pinned
		}
		table[i] = busy
	}
	return table
}

// hasOnlyVirtuals is true for most tile instructions, whose operands are known without a look at their text.
func (p *PhysRegs) hasOnlyVirtuals(in *machine.Instr) bool {
	return in.IsPseudo() && in.Kind != machine.TileRow && strings.IndexByte(p.f.Suffix(in), '$') < 0 &&
		!slices.ContainsFunc(p.f.Operands(in), func(o machine.Operand) bool { return o.Kind == machine.Physical })
}

func (p *PhysRegs) stepBack(busy Busy, in *machine.Instr) Busy {
	// A bundle may define a register and then read it. Taking the read for an input errs on the safe side.
	p.reads = p.reads[:0]
	readsFlags := false
	for mention := range Mentions(in) {
		switch name := family(mention.Name); {
		case name == "":
		case name == "eflags" && mention.Defines:
			busy &^= Flags | FlagsLeave
		case name == "eflags":
			readsFlags = true
		case mention.Defines:
			p.define(name)
		default:
			p.reads = append(p.reads, name)
		}
	}
	for _, name := range p.reads {
		p.use(name)
	}
	if readsFlags {
		busy |= Flags
	}
	return busy
}

// family names a register and all that overlap it alike. It is "" for those that are never allocated.
func family(name string) string {
	switch {
	case name == "eflags":
		return name
	case name == "noreg", name == "rsp", name == "esp", name == "ssp", name == "rip", name == "mxcsr",
		name == "fpcw", name == "fpsw", name == "df", name == "fs", name == "gs", len(name) < 2, strings.HasPrefix(name, "tmm"):
		return ""
	case strings.HasPrefix(name[1:], "mm"): // xmm3, ymm3, zmm3
		return name[1:]
	case name[0] == 'r' && name[1]-'0' < 10: // r8, r8d, r8w, r8b
		return strings.TrimRight(name, "dwb")
	case len(name) == 2 && (name[1] == 'l' || name[1] == 'h'): // al, ah
		return name[:1] + "x"
	case len(name) == 3 && (name[0] == 'r' || name[0] == 'e'): // rax, esi
		return name[1:]
	default: // ax, si, sil, k1
		return strings.TrimSuffix(name, "l")
	}
}
