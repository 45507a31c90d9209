package mirformat

// Shapes in physical registers and spill slots are renamed into integers of the model, a block at a time.
// A move passes its integer on. Any other write makes a new one, which gets its number when it is first read.
//
// A config may read only the places that the input itself reads later, since llc takes other registers to be dead there.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/machine"
	"github.com/tilecfg/tilecfg/internal/format/x86"
	"github.com/tilecfg/tilecfg/tileir"
)

// place is a general register or, from firstSlot on, a private stack slot.
type place int32

const (
	al        = place(x86.RAX)
	firstSlot = place(x86.Generals)
)

func (p place) String() string {
	if p < firstSlot {
		return x86.General(p).LowByte()
	}
	return "%stack." + strconv.Itoa(int(p-firstSlot))
}

type physical struct {
	firstHeld tileir.Value // the first integer that is no virtual register
	homes     []place      // by integer from there on: where it is defined
	private   map[int32]bool
	exits     []*places // by block
	liveAL    map[tileir.BlockID][]bool
}

// givenConfig is a PLDTILECFGV, and the places that it may read.
type givenConfig struct {
	slot, index int32
	holds       map[place]tileir.Value
	holder      map[tileir.Value]place
}

// places follows the integers through one block.
type places struct {
	*Given
	block    tileir.BlockID
	contents map[place]content
	lastCall int32
	config   *givenConfig // the last one so far
}

type content struct {
	value tileir.Value // NoValue until it is read
	index int32        // of the instruction that put it there
}

// IsPhysical reports whether an integer lives in physical registers and slots, where no register is free to compute with it.
func (g *Given) IsPhysical(v tileir.Value) bool { return v >= g.firstHeld }

// CanRead reports whether a config can read an integer that is defined before it.
func (g *Given) CanRead(config tileir.Position, v tileir.Value) bool {
	_, held := g.configs[config].holder[v]
	return held || !g.IsPhysical(v)
}

func (g *Given) homeOf(v tileir.Value) place { return g.homes[v-g.firstHeld] }

func (g *Given) newHeld(info tileir.ValueInfo, home place) tileir.Value {
	g.homes = append(g.homes, home)
	return g.Model.AddValue(info)
}

// needsAL reports whether $al must survive a config.
func (g *Given) needsAL(config tileir.Position) bool {
	if g.liveAL[config.Block] == nil {
		g.liveAL[config.Block] = x86.LiveAL(g.Source, machine.BlockID(config.Block))
	}
	return g.liveAL[config.Block][config.Index] || g.configs[config].holds[al] != tileir.NoValue
}

func (g *Given) liftPhysical() {
	g.firstHeld = tileir.Value(len(g.Model.Values))
	if !g.hasPhysicalShapes() {
		return
	}
	g.private, g.exits, g.liveAL = privateSlots(g.Source), make([]*places, len(g.Model.Blocks)), map[tileir.BlockID][]bool{}
	for _, b := range g.Source.Graph().Postorder() {
		g.exits[b] = &places{Given: g, block: tileir.BlockID(b), contents: map[place]content{}, lastCall: tileir.BeforeBlock}
		for i := range int32(len(g.Source.Blocks[b].Instrs)) {
			g.exits[b].step(tileir.Position{Block: tileir.BlockID(b), Index: i})
		}
	}
}

func (g *Given) hasPhysicalShapes() bool {
	for b := range g.Model.Blocks {
		for i := range g.Model.Blocks[b].Instrs {
			for _, size := range g.Model.Blocks[b].Instrs[i].Sizes() {
				if size == tileir.NoValue {
					return true
				}
			}
		}
	}
	return false
}

var slotName = regexp.MustCompile(`%stack\.(\d+)`)

func isSlotStart(address []machine.Operand) bool {
	return len(address) >= machine.AddressOperands && address[0].Kind == machine.StackRef && address[2].Kind == machine.NoRegister && address[3].Is(machine.Immediate, 0)
}

// privateSlots finds the stack slots that are only ever moved to and from, like those of spills: no pointer can change them.
func privateSlots(f *machine.Function) map[int32]bool {
	private := map[int32]bool{}
	for _, object := range f.StackObjects() {
		private[object.ID] = true
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if in.Kind == machine.Debug || strings.Contains(x86.MoveForm(in), "m") && isSlotStart(f.ReadOperands(nil, in)) {
				continue
			}
			for _, match := range slotName.FindAllStringSubmatch(in.String(), -1) {
				if id, err := strconv.ParseInt(match[1], 10, 32); err == nil {
					delete(private, int32(id))
				}
			}
		}
	}
	return private
}

// read returns the integer in a place, and lets the last config read it too if it was there by then.
func (s *places) read(p place) tileir.Value {
	held, written := s.contents[p]
	if !written {
		held.index = tileir.BeforeBlock
	}
	if p < firstSlot && held.index < s.lastCall {
		held = content{index: s.lastCall}
	}
	if held.value == tileir.NoValue {
		held.value = s.newHeld(tileir.ValueInfo{Def: tileir.Position{Block: s.block, Index: held.index}}, p)
		s.contents[p] = held
	}
	if c := s.config; c != nil && held.index < c.index {
		if other, known := c.holder[held.value]; !known || p < other {
			c.holder[held.value] = p
		}
		c.holds[p] = held.value
	}
	return held.value
}

// readNamed returns NoValue for anything but a general register.
func (s *places) readNamed(name string) tileir.Value {
	if r, ok := x86.GeneralNamed(name); ok {
		return s.read(place(r))
	}
	return tileir.NoValue
}

func (s *places) constant(n int32) tileir.Value {
	return s.newHeld(tileir.ValueInfo{Kind: tileir.Constant, Number: uint16(n), Def: tileir.Position{Index: tileir.BeforeBlock}}, al)
}

func (s *places) step(at tileir.Position) {
	in, sizes := s.InstrAt(at), s.Model.At(at).Sizes()
	for i := range sizes {
		if sizes[i] == tileir.NoValue {
			sizes[i] = s.readNamed(s.SizeText(at, i))
		}
	}
	switch {
	case in.Kind == machine.Debug:
		return
	case in.Kind == machine.Call:
		s.lastCall = at.Index
	case isGivenConfig(in):
		s.config = s.configs[at]
		s.config.holds, s.config.holder = map[place]tileir.Value{}, map[tileir.Value]place{}
	}
	moved := content{s.move(in, at.Index), at.Index}
	for mention := range x86.Mentions(in) {
		if r, ok := x86.GeneralNamed(mention.Name); ok && mention.Defines {
			s.contents[place(r)] = moved
		}
	}
}

// move returns the integer that an instruction passes on, or NoValue. If that goes to a private slot, it puts it there.
func (s *places) move(in *machine.Instr, index int32) (moved tileir.Value) {
	form := x86.MoveForm(in)
	if form == "" {
		return tileir.NoValue
	}
	operands := s.Source.ReadOperands(nil, in)
	usesSlot := isSlotStart(operands) && s.private[operands[0].Value]
	switch last := len(operands) - 1; {
	case form == "r0":
		moved = s.constant(0)
	case form == "rm" && usesSlot:
		moved = s.read(firstSlot + place(operands[0].Value))
	case form == "rm", last < 0:
	case operands[last].Kind == machine.Immediate:
		moved = s.constant(operands[last].Value)
	default:
		moved = s.readNamed(in.Text(operands[last]))
	}
	if usesSlot && form[0] == 'm' {
		s.contents[firstSlot+place(operands[0].Value)] = content{moved, index}
	}
	return moved
}
