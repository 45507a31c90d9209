package amxtype_test

// recast loads a tile in one shape, casts it to a vector and back, and stores it in another.
func recast(sizes, loaded, stored string) string {
	return sizes + "\n%t = LOAD(" + loaded + `, ptr %p, i64 64)
		%v = VECTOR(%t)
		%u = TILE(%v)
		STORE(` + stored + ", ptr %q, i64 64, x86_amx %u)"
}

// factor is a dot product whose B has been through a vector.
func factor(sizes string) string {
	return "%x = load i32, ptr %p\n" + sizes + `
		%t = LOAD(i16 %rows, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		%b = TILE(%v)
		%d = DOT(i16 16, i16 64, i16 %k, x86_amx undef, x86_amx undef, x86_amx %b)`
}

// accumulate is a loop that starts from a tile, and has the shape %m x 64.
func accumulate(start string) string {
	return "%t = " + start + `
		%first = VECTOR(%t)
		br label %loop
		loop:
		%sum = phi VEC [ %first, %entry ], [ %next, %loop ]
		%u = TILE(%sum)
		%a = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%b = LOAD(i16 16, i16 64, ptr %p, i64 64)
		%d = DOT(i16 %m, i16 64, i16 64, x86_amx %u, x86_amx %a, x86_amx %b)
		%next = VECTOR(%d)
		br i1 %c, label %loop, label %done
		done:`
}

const provenFactor = "tileload tilezero tilezero dot"

var shapeCases = []lowering{
	{"run-time shapes are compared", recast("", "i16 16, i16 %n", "i16 %m, i16 %n"),
		"slot tileload tilestore " + coldStore, []string{"icmp ne i16 16, %m\nbr i1", `!"branch_weights", i32 1,`}},
	{"constant arithmetic folds", recast("%a = add i16 4, u0x4\n%b = sext i16 %a to i32\n%d = sdiv i32 %b, 2\n%h = trunc i32 %d to i16", "i16 16, i16 64", "i16 %h, i16 64"),
		"slot tileload tilestore tileload tilestore", []string{"STORE(i16 4, i16 64"}},
	{"so do phis, comparisons, selects and minima", recast(diamond+`br label %join
		join:
		%size = phi i16 [ 9, %entry ], [ 9, %then ]
		%least = call i16 @llvm.smin.i16(i16 %size, i16 12)
		%small = icmp sle i16 -1, %least
		%h = select i1 %small, i16 %least, i16 3`, "i16 9, i16 64", "i16 %h, i16 64"),
		"tileload tilestore", []string{"STORE(i16 9, i16 64"}},
	{"a hexadecimal size is a constant", recast("", "i16 u0x10, i16 64", "i16 16, i16 u0x40"), "tileload tilestore", nil},
	{"a larger shape reads zeros", recast("", "i16 4, i16 64", "i16 8, i16 64"), "slot tileload store tilestore tileload tilestore", nil},
	{"the width of a size does not matter", recast("%w = zext i16 %m to i32\n%s = add i32 %w, 3\n%a = trunc i32 %s to i16\n%b = add i16 %m, 3", "i16 %a, i16 64", "i16 %b, i16 64"),
		"tileload tilestore", nil},
	{"a mask that drops a bit matters", recast("%a = and i16 %m, 15", "i16 %a, i16 64", "i16 %m, i16 64"), "slot tileload tilestore " + coldStore, nil},
	{"K is four times the rows", factor("%rows = trunc i32 %x to i16\n%w = shl i32 %x, 2\n%k = trunc i32 %w to i16"), provenFactor, nil},
	{"the rows are a signed quarter of K", factor("%k = trunc i32 %x to i16\n%w = sdiv i32 %x, 4\n%rows = trunc i32 %w to i16"), provenFactor, nil},
	{"an eighth of K is not its quarter", factor("%k = trunc i32 %x to i16\n%rows = lshr i16 %k, 3"),
		"slot tileload tilezero tilezero dot store tilestore tileload dot tilephi", nil},
	{"a test of a size proves it on one side only", `%t = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%v = VECTOR(%t)
		%u = TILE(%v)
		%full = icmp eq i16 %m, 16
		br i1 %full, label %yes, label %no
		yes:
		STORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %u)
		switch i16 %n, label %no [ i16 8, label %eight ]
		eight:
		%rows = shl i16 %n, 1
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)
		ret void
		no:
		STORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"slot tileload tilestore tilestore tilestore " + coldStore, nil},
	{"a loop proves its own shape", accumulate("LOAD(i16 %m, i16 64, ptr %p, i64 64)"), "tileload tilephi tileload tileload dot", nil},
	{"a loop that may start from another shape gets a cold copy", accumulate("LOAD(i16 %n, i16 64, ptr %p, i64 64)"),
		"slot tileload tilephi tileload tileload dot tileload tilephi tileload tileload dot store tilestore tileload dot tilephi",
		[]string{"icmp ne i16 %n, %m", "phi i16 [ %n, "}},
	{"zeros need no test", accumulate("ZERO(i16 16, i16 64)"), "tilezero tilezero tilephi tileload tileload dot", []string{"ZERO(i16 %m, i16 64)"}},
	{"sizes that are chosen with the tile are its own", `%a = LOAD(i16 %m, i16 64, ptr %p, i64 64)
		%b = LOAD(i16 %n, i16 64, ptr %p, i64 64)
		%av = VECTOR(%a)
		%bv = VECTOR(%b)
		%v = select i1 %c, VEC %av, VEC %bv
		%rows = select i1 %c, i16 %m, i16 %n
		%u = TILE(%v)
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %u)`,
		"tileload tileload tilephi tilestore", nil},
}
