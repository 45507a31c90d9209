package amxtype_test

const storeLoaded = "%t = TILE(%v)\nSTORE(i16 16, i16 64, ptr %q, i64 64, x86_amx %t)\n"

var placeCases = []lowering{
	{"a load follows its use into a branch", "%v = load VEC, ptr %p\n" + diamond + storeLoaded + "br label %join\njoin:",
		"tileload tilestore", []string{"then:\n%amx.1 = LOAD("}},
	{"a load passes a write to another object", `%local = alloca i16
		%v = load VEC, ptr %p
		store i16 %m, ptr %local
		%rows = load i16, ptr %local
		%t = TILE(%v)
		STORE(i16 %rows, i16 64, ptr %q, i64 64, x86_amx %t)`,
		"tileload tilestore", []string{"LOAD(i16 %rows, i16 64, ptr %p"}},
	{"a load that cannot follow stays a vector load", "%v = load VEC, ptr %p\nstore i8 0, ptr %p\n" + diamond + storeLoaded + "br label %join\njoin:",
		"slot load store tileload tilestore", nil},
	{"a call that may not return comes before tile work", "%v = load VEC, ptr %p\ncall void @opaque()\n" + storeLoaded,
		"slot load store tileload tilestore", nil},
	{"the end of an object's life is a write", `%local = alloca VEC
		call void @llvm.lifetime.start.p0(i64 1024, ptr %local)
		STORE(i16 16, i16 64, ptr %local, i64 64, x86_amx undef)
		%v = load VEC, ptr %local
		call void @llvm.lifetime.end.p0(i64 1024, ptr %local)
		` + storeLoaded,
		"tilezero tilestore tileload tilestore", []string{"ptr %local, i64 64)\ncall void @llvm.lifetime.end"}},
	{"a restored stack is a write", `%top = call ptr @llvm.stacksave.p0()
		%local = alloca VEC, i16 %m
		STORE(i16 16, i16 64, ptr %local, i64 64, x86_amx undef)
		%v = load VEC, ptr %local
		call void @llvm.stackrestore.p0(ptr %top)
		` + storeLoaded,
		"tilezero tilestore tileload tilestore", []string{"ptr %local, i64 64)\ncall void @llvm.stackrestore"}},
	{"a conversion leaves a loop that is sure to use it", `%v = add VEC splat (i32 1), splat (i32 2)
		br label %loop
		loop:
		` + storeLoaded + "br i1 %c, label %loop, label %done\ndone:",
		"slot store tileload tilestore", []string{"i64 64)\nbr label %loop"}},
	{"and stays in one that is not", `%v = add VEC splat (i32 1), splat (i32 2)
		br label %loop
		loop:
		%more = load volatile i1, ptr %p
		br i1 %more, label %body, label %done
		body:
		` + storeLoaded + "br label %loop\ndone:",
		"slot store tileload tilestore", []string{"body:\nstore VEC"}},
	{"a tile for a loop is made on the edge into it", `%v = load VEC, ptr %p
		br i1 %c, label %loop, label %done
		loop:
		%sum = phi VEC [ %v, %entry ], [ %next, %loop ]
		%t = TILE(%sum)
		%d = DOT(i16 16, i16 64, i16 64, x86_amx %t, x86_amx %t, x86_amx %t)
		%next = VECTOR(%d)
		br i1 %c, label %loop, label %done
		done:
		%last = phi VEC [ %v, %entry ], [ %next, %loop ]
		store VEC %last, ptr %q`,
		"slot load tileload tilephi dot tilestore load phi store", []string{"label %amx.1, label %done", "label %loop, label %amx.2\namx.2:\nSTORE("}},
}
