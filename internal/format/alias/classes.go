package alias

// A tile load may be done again at a point that it dominates, if nothing has written its memory since it last ran.
// What dominates the load cannot have run since then, or the load would have too. So for that purpose every
// writer is in the same trip as the load. The same holds in a loop that reads one address on each of its trips.

import (
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/tileir"
)

// classes groups the tile loads, so that a writer is compared with a few groups and not with each load.
type classes struct {
	all    []class
	readBy map[value]tileir.MemoryClasses // the classes that read the objects of each set
}

// class covers all that its loads read.
type class struct {
	touch
	scoped scoped
}

// Reads returns the part of memory that a tile load reads.
func (a *Analysis) Reads(load int32) tileir.MemoryClass {
	a.classify()
	return tileir.MemoryClass(a.instrs[load].class)
}

// Spares returns the parts of memory in which an instruction changes nothing that the latest run of a tile load has read.
func (a *Analysis) Spares(instr int32) tileir.MemoryClasses {
	a.classify()
	var changed tileir.MemoryClasses
	writer, touches := a.instrs[instr], a.touchesOf(instr)
	if writer.order == calls.Barrier {
		return 0
	}
	for i := 0; writer.order != calls.Unordered && i < len(a.classes.all); i++ {
		if disturbs(writer.order, a.classes.all[i].kinds) {
			changed |= 1 << i
		}
	}
	for i := range touches {
		if t := &touches[i]; t.mode&calls.Write != 0 {
			changed |= a.classesMet(t, writer.scoped)
		}
	}
	return ^changed
}

func (a *Analysis) classesMet(t *touch, scopes scoped) tileir.MemoryClasses {
	var met tileir.MemoryClasses
	readBy := a.classes.readBy[t.pointer]
	for i := range a.classes.all {
		c := &a.classes.all[i]
		if a.overlap(t, &c.touch, readBy>>i&1 != 0, oneTrip) && !a.scopes.separate(scopes, c.scoped, oneTrip) {
			met |= 1 << i
		}
	}
	return met
}

// classKeys are ever coarser ways to group loads. The first that gives few enough classes is taken.
var classKeys = [...]func(class) class{
	func(c class) class { return c },
	func(c class) class { return class{touch{place: place{address: address{root: c.root}}}, c.scoped} },
	func(c class) class { return class{touch{pointer: c.pointer}, c.scoped} },
	func(c class) class { return class{touch: touch{pointer: c.pointer}} },
}

func (a *Analysis) classify() {
	if a.prepare(); a.classes != nil {
		return
	}
	a.classes = &classes{readBy: map[value]tileir.MemoryClasses{}}
	for level, key := range classKeys {
		if a.numberLoads(key, level == len(classKeys)-1) {
			break
		}
	}
	for _, load := range a.loads {
		read, number := a.classOf(load), int(a.instrs[load].class)
		a.classes.readBy[read.pointer] |= 1 << number
		if number == len(a.classes.all) {
			a.classes.all = append(a.classes.all, read)
		}
		c := &a.classes.all[number]
		if c.kinds, c.place = c.kinds|read.kinds, c.join(read.place); c.scoped != read.scoped {
			c.scoped = scoped{}
		}
	}
}

func (a *Analysis) classOf(load int32) class {
	touches := a.touchesOf(load)
	if len(touches) != 1 { // it has the wrong operands
		return class{touch: touch{pointer: none, kinds: ^kinds(0), place: place{address: address{root: none}}}}
	}
	return class{touches[0], a.instrs[load].scoped}
}

// numberLoads gives up if there are too many keys, unless keys may share a class.
func (a *Analysis) numberLoads(key func(class) class, mayShare bool) bool {
	numbers := map[class]uint8{}
	for _, load := range a.loads {
		k := key(a.classOf(load))
		number, ok := numbers[k]
		if !ok {
			if len(numbers) == tileir.MaxMemoryClasses && !mayShare {
				return false
			}
			number = uint8(len(numbers) % tileir.MaxMemoryClasses)
			numbers[k] = number
		}
		a.instrs[load].class = number
	}
	return true
}
