; A vector that comes from a tile, and one that becomes a tile, live across a suspension.
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)

define ptr @sum(ptr noalias %in, ptr %out, i1 %more) presplitcoroutine "target-features"="+amx-tile,+amx-int8" {
entry:
  %id = call token @llvm.coro.id(i32 64, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  %start = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %zero)
  %factor = load <256 x i32>, ptr %in
  br label %loop
loop:
  %sum = phi <256 x i32> [ %start, %entry ], [ %next, %resume ]
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %end [ i8 0, label %resume ]
resume:
  %c = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %sum)
  %a = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %factor)
  %d = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %c, x86_amx %a, x86_amx %a)
  %next = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %d)
  store <256 x i32> %next, ptr %out
  br label %loop
end:
  ret ptr %handle
}
