; The order of the uses of a global stands in a function that does not change, and counts those of one that does.
; ARGS: 8 32 0
; ARGS: 4 64 1
target triple = "x86_64-unknown-linux-gnu"
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare void @opaque()
attributes #0 = { nounwind "target-features"="+avx512f,+amx-tile,+amx-int8" }
@g = global <256 x i32> zeroinitializer
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %r = trunc i32 %m to i16
  %c = trunc i32 %n to i16
  %p = icmp ne i32 %k, 0
%v = load <256 x i32>, ptr @g
%u = call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %v)
call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %u)
call void @opaque()
call void @llvm.x86.tilestored64.internal(i16 8, i16 64, ptr %out, i64 64, x86_amx %u)
store i32 1, ptr @g
ret void
}
define void @z() {
store i32 2, ptr @g
ret void
uselistorder ptr @g, {2, 1, 0}
}
