package amxtype_test

import "slices"

// lowering is a function body in the shorthand of module, and what must become of it.
type lowering struct {
	name, body string
	// code lists the instructions that move tiles or vectors in the output, as summary names them.
	code string
	// has are pieces of the output, in shorthand.
	has []string
}

const diamond = "br i1 %c, label %then, label %join\nthen:\n"

// coldStore is the copy of a tile store that runs if its tile has another shape.
const coldStore = "store tilestore tileload tilestore"

var lowerings = slices.Concat(castCases, shapeCases, placeCases)

var castCases = []lowering{
	{"opposite casts cancel", `%t = LOAD(i16 %m, i16 %n, ptr %p, i64 64)
		%v = VECTOR(%t)
		%u = TILE(%v)
		STORE(i16 %m, i16 %n, ptr %q, i64 64, x86_amx %u)`,
		"tileload tilestore", []string{"x86_amx %t)"}},
	{"casts to another shape do not cancel", `%t = LOAD(i16 16, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		%u = TILE(%v)
		STORE(i16 8, i16 32, ptr %q, i64 64, x86_amx %u)`,
		"slot tileload tilestore tileload tilestore", []string{"LOAD(i16 8, i16 32, ptr %amx.1, i64 32)"}},
	{"both spellings cancel on full rows", `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = bitcast x86_amx %t to VEC
		%u = TILE(%v)
		STORE(i16 %m, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"tileload tilestore", nil},
	{"both spellings differ on short rows", `%t = LOAD(i16 8, i16 32, ptr %p, i64 128)
		%v = bitcast x86_amx %t to VEC
		%u = TILE(%v)
		STORE(i16 8, i16 32, ptr %q, i64 128, x86_amx %u)`,
		"slot tileload tilestore load store tileload tilestore",
		[]string{"ptr %amx.1, i64 64, x86_amx %t)", "LOAD(i16 8, i16 32, ptr %amx.1, i64 32)"}},
	{"conversions at one place take turns in the slot", `%t = LOAD(i16 8, i16 32, ptr %p, i64 128)
		%wide = bitcast x86_amx %t to VEC
		%packed = VECTOR(%t)
		%sum = add VEC %wide, %packed`,
		"slot tileload tilestore load tilestore load", nil},
	{"bitcast has a stride of 64", `%v = load VEC, ptr %p
		%t = bitcast VEC %v to x86_amx
		STORE(i16 8, i16 32, ptr %q, i64 128, x86_amx %t)`,
		"tileload tilestore", []string{"LOAD(i16 8, i16 32, ptr %p, i64 64)"}},
	{"each operand of a dot product has its shape", `%v = load VEC, ptr %p
		%t = TILE(%v)
		%d = DOT(i16 3, i16 20, i16 28, x86_amx %t, x86_amx %t, x86_amx %t)
		%r = VECTOR(%d)
		store VEC %r, ptr %q`,
		"tileload tileload tileload dot tilestore",
		[]string{"LOAD(i16 3, i16 20, ptr %p, i64 20)", "LOAD(i16 3, i16 28, ptr %p, i64 28)", "LOAD(i16 7, i16 20, ptr %p, i64 20)"}},
	{"a load stays before a write", `%v = load VEC, ptr %p
		store i8 0, ptr %q
		%t = TILE(%v)
		STORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %t)`,
		"tileload tilestore", []string{"ptr %p, i64 64)\nstore i8 0"}},
	{"a shape known only after a write needs the stack", `%v = load VEC, ptr %p
		%t = TILE(%v)
		store i8 0, ptr %q
		%rows = load i16, ptr %q
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %t)`,
		"slot load store tileload tilestore", nil},
	{"volatile accesses stay", `%v = load volatile VEC, ptr %p
		%t = TILE(%v)
		%d = DOT(i16 16, i16 64, i16 64, x86_amx %t, x86_amx %t, x86_amx %t)
		%r = VECTOR(%d)
		store volatile VEC %r, ptr %q`,
		"slot load store tileload dot tilestore load store", []string{"load volatile", "store volatile"}},
	{"a tile is not stored past the end of a short vector", `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = call <16 x i32> @llvm.x86.cast.tile.to.vector.v16i32(x86_amx %t)
		store <16 x i32> %v, ptr %q`,
		"slot tileload tilestore load store", nil},
	{"a bitcast between vectors passes the tile on", `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		%bytes = bitcast VEC %v to <1024 x i8>
		%u = bitcast <1024 x i8> %bytes to x86_amx
		STORE(i16 %m, i16 64, ptr %q, i64 64, x86_amx %u)
		%other = bitcast VEC splat (i32 1) to <512 x i16>`,
		"tileload tilestore", []string{"%other = bitcast"}},
	{"a coroutine's frame holds tiles and cast vectors alike", `%t = load x86_amx, ptr %p, align 64
		%d = DOT(i16 8, i16 32, i16 32, x86_amx %t, x86_amx %t, x86_amx %t)
		store x86_amx %d, ptr %p, align 64
		%u = TILE(splat (i32 1))
		store x86_amx %u, ptr %q, align 64`,
		"tileload dot tilestore store", []string{"LOAD(i16 8, i16 32, ptr %p, i64 32)", "store VEC splat (i32 1), ptr %q"}},
	{"dead casts go", `%v = load VEC, ptr %p
		%t = TILE(%v)
		%w = VECTOR(%t)`, "", nil},
	{"constant tiles share one zero for each shape", `%d = DOT(i16 8, i16 32, i16 32, x86_amx zeroinitializer, x86_amx undef, x86_amx poison)
		STORE(i16 4, i16 32, ptr %q, i64 64, x86_amx undef)`,
		"tilezero dot tilezero tilestore", []string{"ZERO(i16 8, i16 32)", "ZERO(i16 4, i16 32)"}},
	{"a zero gets a run-time shape that is sure to be used", diamond + `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		br label %join
		join:
		%w = phi VEC [ zeroinitializer, %entry ], [ %v, %then ]
		%u = TILE(%w)
		STORE(i16 %m, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"tilezero tileload tilephi tilestore", []string{"ZERO(i16 %m, i16 64)"}},
	{"a zero gets a valid shape where it may never be used", "%other = ZERO(i16 1, i16 4)\n" + guardedUse("zeroinitializer"),
		"tilezero tilezero tileload tilephi tilestore", []string{"and i16 %amx.4, 15", "ZERO(i16 %amx.6, i16 64)"}},
	{"a zero stays a vector on a path without tile work", guardedUse("zeroinitializer"), "slot tileload tilestore load phi store tileload tilestore", nil},
	{"poison stays poison there", guardedUse("poison"), "tileload tilephi tilestore", []string{"phi x86_amx [ poison, %entry ]"}},
	{"poison stays poison if its shape comes too late", diamond + `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		br label %join
		join:
		%w = phi VEC [ poison, %entry ], [ %v, %then ]
		%rows = load i16, ptr %q
		%u = TILE(%w)
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"slot tileload tilephi tilestore " + coldStore, []string{"phi x86_amx [ poison, %entry ]"}},
	{"a shape is computed early for a phi", diamond + `%v = load VEC, ptr %p
		br label %join
		join:
		%w = phi VEC [ zeroinitializer, %entry ], [ %v, %then ]
		%rows = add nsw i16 %m, 1
		%u = TILE(%w)
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"tilezero tileload tilephi tilestore", []string{"= add i16 %m, 1"}},
	{"a shape follows its own phi", diamond + `%v = load VEC, ptr %p
		br label %join
		join:
		%rows = phi i16 [ 3, %entry ], [ 5, %then ]
		%w = phi VEC [ zeroinitializer, %entry ], [ %v, %then ]
		%u = TILE(%w)
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"tilezero tileload tilephi tilestore", []string{"ZERO(i16 3, i16 64)", "LOAD(i16 5, i16 64"}},
	{"a phi of tiles whose shape comes too late becomes a vector", diamond + `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		br label %join
		join:
		%u = phi x86_amx [ zeroinitializer, %entry ], [ %t, %then ]
		%rows = load i16, ptr %q
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"slot tileload tilestore load phi store tileload tilestore", nil},
	{"a vector user after a loop costs one conversion", `%z = ZERO(i16 16, i16 64)
		%start = VECTOR(%z)
		br label %loop
		loop:
		%sum = phi VEC [ %start, %entry ], [ %next, %loop ]
		%t = TILE(%sum)
		%d = DOT(i16 16, i16 64, i16 64, x86_amx %t, x86_amx %z, x86_amx %z)
		%next = VECTOR(%d)
		br i1 %c, label %loop, label %done
		done:
		%twice = add VEC %next, %next`,
		"slot tilezero tilephi dot tilestore load", []string{"done:\nSTORE("}},
	{"a vector user gets the shape of the path taken, and all its zeros", "%other = ZERO(i16 1, i16 4)\n" + diamond + `%t = LOAD(i16 %m, i16 32, ptr %p, i64 64)
		%v = VECTOR(%t)
		br label %join
		join:
		%w = phi VEC [ zeroinitializer, %entry ], [ %v, %then ]
		store VEC %w, ptr %q`,
		"slot tilezero tilezero tileload tilephi store tilestore load store", []string{"phi i16 [ 16, %amx.1 ], [ %m, %then ]"}},
	{"a vector user keeps the bytes that a small tile lacks", diamond + `%t = LOAD(i16 4, i16 32, ptr %p, i64 64)
		%v = VECTOR(%t)
		br label %join
		join:
		%w = phi VEC [ splat (i32 7), %entry ], [ %v, %then ]
		%u = TILE(%w)
		STORE(i16 4, i16 32, ptr %p, i64 64, x86_amx %u)
		store VEC %w, ptr %q`,
		"slot store tileload tileload tilestore load tilephi phi tilestore store", []string{"%w = phi VEC [ splat (i32 7), %amx.1 ]"}},
	{"a select becomes a branch", `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		%w = select i1 %c, VEC %v, VEC zeroinitializer
		switch i16 %n, label %next [
		  i16 1, label %next
		]
		next:
		%stride = phi i64 [ 64, %entry ], [ 64, %entry ]
		%x = phi VEC [ %w, %entry ], [ %w, %entry ]
		%u = TILE(%x)
		STORE(i16 %m, i16 64, ptr %q, i64 %stride, x86_amx %u)`,
		"tileload tilezero tilephi tilephi tilestore", []string{"freeze i1 %c", "phi i64 [ 64, %amx."}},
	{"unsaid numbers keep their values", `%0 = LOAD(i16 16, i16 64, ptr %p, i64 64)
		%1 = VECTOR(%0)
		getelementptr i8, ptr %q, i64 64
		%3 = TILE(%1)
		br label %4
		STORE(i16 16, i16 64, ptr %2, i64 64, x86_amx %3)`,
		"tileload tilestore", []string{"%2 = getelementptr", "4:\n"}},
	{"quoted names, typed pointers and attachments", `%"a;b" = load VEC, VEC* %p, align 64, !nontemporal !{i32 1}
		%"amx.1" = TILE(%"a\3Bb") STORE(i16 16, i16 64, i8* %q, i64 64, x86_amx %amx.1), !annotation !{!"x"}`,
		"tileload tilestore", []string{"x86_amx %amx.2), !annotation"}},
	{"a type may have the name of a value", `%pair = load VEC, ptr %p
		%field = getelementptr %pair, ptr %q, i64 0, i32 1
		%t = TILE(%pair)
		STORE(i16 16, i16 64, ptr %field, i64 64, x86_amx %t)`,
		"tileload tilestore", []string{"getelementptr %pair, ptr"}},
	{"the result of an invoke feeds a phi", `%z = ZERO(i16 16, i16 64)
		%zeros = VECTOR(%z)
		%v = invoke VEC %p()
		    to label %join unwind label %pad
		pad:
		%caught = landingpad { ptr, i32 }
		    cleanup
		    catch ptr null
		br label %join
		join:
		%w = phi VEC [ %v, %entry ], [ %zeros, %pad ]
		%u = TILE(%w)
		STORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"slot tilezero tilestore load phi store tileload tilestore", nil},
	{"unreachable code may be circular", `ret void
		dead:
		%t = TILE(%v)
		%v = VECTOR(%t)
		store VEC %v, ptr %p
		STORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %t)`,
		"store tilezero tilestore", nil},
	{"a frame of variable size is not realigned", `%buffer = alloca i8, i16 %n
		%t = ZERO(i16 16, i16 64)
		%v = VECTOR(%t)
		%twice = add VEC %v, %v`,
		"slot tilezero tilestore load", []string{"[1024 x i8], align 16"}},
}

// guardedUse merges a constant with a tile whose shape is valid only if %c holds.
func guardedUse(constant string) string {
	return diamond + `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		br label %join
		join:
		%w = phi VEC [ ` + constant + `, %entry ], [ %v, %then ]
		br i1 %c, label %use, label %done
		use:
		%u = TILE(%w)
		STORE(i16 %m, i16 64, ptr %q, i64 64, x86_amx %u)
		br label %done
		done:`
}
