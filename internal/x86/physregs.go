package x86

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/mir"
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
	f      *mir.Function
	blocks [][]Busy
	live   []string
}

// NewPhysRegs does no work yet.
func NewPhysRegs(f *mir.Function) *PhysRegs { return &PhysRegs{f: f} }

// Before returns what is busy before an instruction, or at the end of its block.
func (p *PhysRegs) Before(at mir.Position) Busy {
	if p.blocks == nil {
		p.blocks = make([][]Busy, len(p.f.Blocks))
	}
	if p.blocks[at.Block] == nil {
		p.blocks[at.Block] = p.scan(&p.f.Blocks[at.Block])
	}
	return p.blocks[at.Block][at.Index]
}

// Entering returns what is busy on the edges into a block.
func (p *PhysRegs) Entering(b mir.BlockID) Busy {
	p.live = p.live[:0]
	return p.withLiveIns(0, &p.f.Blocks[b])
}

func (p *PhysRegs) withLiveIns(busy Busy, block *mir.Block) Busy {
	for _, name := range strings.Split(block.LiveIns(), "$")[1:] {
		if name = family(name); name == "eflags" {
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

func (p *PhysRegs) scan(block *mir.Block) []Busy {
	table := make([]Busy, len(block.Instrs)+1)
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
		case mir.Debug, mir.Phi:
		case mir.FrameDestroy:
			p.use(callFrame)
			busy = 0
		case mir.FrameSetup:
			p.define(callFrame)
			busy = 0
		default:
			busy = p.stepBack(busy, in)
		}
		if busy &^= Pinned; len(p.live) > 0 {
			busy |= Pinned
		}
		table[i] = busy
	}
	return table
}

func (p *PhysRegs) stepBack(busy Busy, in *mir.Instr) Busy {
	code := in.String()
	if strings.IndexByte(code, '$') < 0 {
		return busy
	}
	results := strings.Index(code, in.Opcode())
	// A bundle may define a register and then read it. Taking the read for an input errs on the safe side.
	for _, defining := range [...]bool{true, false} {
		for at := 0; ; at++ {
			next := strings.IndexByte(code[at:], '$')
			if next < 0 {
				break
			}
			at += next
			name := family(code[at+1:])
			if name == "" {
				continue
			}
			flags := code[strings.LastIndexByte(code[:at], ',')+1 : at]
			isDef := at < results || strings.Contains(flags, "-def ") || strings.Contains(flags, " def ")
			switch {
			case isDef != defining, !isDef && strings.Contains(flags, "undef "):
			case name == "eflags" && isDef:
				busy &^= Flags | FlagsLeave
			case name == "eflags":
				busy |= Flags
			case isDef:
				p.define(name)
			default:
				p.use(name)
			}
		}
	}
	return busy
}

// family names a register and all that overlap it alike. It is "" for those that are never allocated.
func family(text string) string {
	end := 0
	for end < len(text) && (text[end]-'a' < 26 || text[end]-'0' < 10) {
		end++
	}
	switch name := text[:end]; {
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
