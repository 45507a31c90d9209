; Three computed gotos with the same targets, one of which a plain branch reaches too.
; ARGS: 9 0 0
; ARGS: 1 0 0
@table = internal constant [3 x ptr] [ptr blockaddress(@kernel, %multiply), ptr blockaddress(@kernel, %wipe), ptr blockaddress(@kernel, %done)]

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %a = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %first = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 128)
  %few = icmp slt i32 %m, 2
  br i1 %few, label %multiply, label %start
start:
  indirectbr ptr blockaddress(@kernel, %wipe), [label %multiply, label %wipe, label %done, label %multiply]
multiply:
  %i = phi i32 [ 0, %entry ], [ 0, %start ], [ 0, %start ], [ %i1, %multiply ], [ %j1, %wipe ]
  %c = phi x86_amx [ %a, %entry ], [ %first, %start ], [ %first, %start ], [ %c1, %multiply ], [ %d, %wipe ]
  %c1 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %c, x86_amx %a, x86_amx %first)
  %i1 = add i32 %i, 1
  %more = icmp slt i32 %i1, %m
  %bit = lshr i32 %i1, 2
  %odd = and i32 %bit, 1
  %index = select i1 %more, i32 %odd, i32 2
  %place = getelementptr ptr, ptr @table, i32 %index
  %next = load ptr, ptr %place
  indirectbr ptr %next, [label %multiply, label %wipe, label %done]
wipe:
  %j = phi i32 [ 0, %start ], [ %i1, %multiply ], [ %j1, %wipe ]
  %d = phi x86_amx [ %first, %start ], [ %c1, %multiply ], [ %d, %wipe ]
  call void @opaque()
  %j1 = add i32 %j, 1
  indirectbr ptr blockaddress(@kernel, %multiply), [label %done, label %wipe, label %multiply]
done:
  %sum = phi x86_amx [ %first, %start ], [ %c1, %multiply ], [ %d, %wipe ]
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %sum)
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)

attributes #0 = { "target-features"="+avx2,+amx-tile,+amx-int8" }
