; A phi takes a tile of 8 rows, or zeros on a path that may never use the tile unit. The zeros are then used with more rows.
; ARGS: 13 1 0
; ARGS: 13 0 0
; ARGS: 8 1 1
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+amx-tile,+amx-int8" {
entry:
  %rows = trunc i32 %m to i16
  %loads = icmp ne i32 %k, 0
  br i1 %loads, label %load, label %join

load:
  %loaded = call x86_amx @llvm.x86.tileloadd64.internal(i16 8, i16 64, ptr %in, i64 80)
  %first = call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %loaded)
  br label %join

join:
  %vector = phi <256 x i32> [ %first, %load ], [ zeroinitializer, %entry ]
  call void @opaque()
  %stores = icmp ne i32 %n, 0
  br i1 %stores, label %store, label %done

store:
  %tile = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %vector)
  call void @llvm.x86.tilestored64.internal(i16 %rows, i16 64, ptr %out, i64 64, x86_amx %tile)
  br label %done

done:
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>)
declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)
