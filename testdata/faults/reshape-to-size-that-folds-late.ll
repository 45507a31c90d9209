; A vector is cast to a narrower tile, whose width is a constant only if one sees through a phi and a select.
; ARGS: 0 0 0
; ARGS: 0 0 1
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+amx-tile" {
entry:
  %wide = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %vector = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %wide)
  %skips = icmp eq i32 %k, 0
  br i1 %skips, label %join, label %call

call:
  call void @opaque()
  br label %join

join:
  %size = phi i16 [ 16, %entry ], [ 16, %call ]
  %word = zext i16 %size to i32
  %is.large = icmp ult i32 11, %word
  %least = select i1 %is.large, i32 11, i32 %word
  %bytes = shl i32 %least, 2
  %colsb = trunc i32 %bytes to i16
  %narrow = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %vector)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 %colsb, ptr %out, i64 128, x86_amx %narrow)
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>)
declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)
