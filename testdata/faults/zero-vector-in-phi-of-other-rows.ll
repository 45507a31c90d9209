; A phi takes a tile of 8 rows or a vector of zeros, which is then used with more rows. A call makes it spill.
; ARGS: 13 0 0
; ARGS: 13 0 1
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+amx-tile" {
entry:
  %loaded = call x86_amx @llvm.x86.tileloadd64.internal(i16 8, i16 28, ptr %in, i64 80)
  %first = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %loaded)
  %skips = icmp ne i32 %k, 0
  br i1 %skips, label %join, label %clear

clear:
  %new.rows = trunc i32 %m to i16
  br label %join

join:
  %rows = phi i16 [ 8, %entry ], [ %new.rows, %clear ]
  %vector = phi <256 x i32> [ %first, %entry ], [ zeroinitializer, %clear ]
  call void @opaque()
  %tile = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %vector)
  call void @llvm.x86.tilestored64.internal(i16 %rows, i16 28, ptr %out, i64 64, x86_amx %tile)
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>)
declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)
