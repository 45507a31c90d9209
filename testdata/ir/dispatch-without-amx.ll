; A driver that is built without AMX gets no AMX instruction, though it calls a kernel in a loop.
; ARGS: 3 0 0
define internal void @copy(ptr %in, ptr %out) noinline #0 {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %t)
  ret void
}

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+sse2" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  call void @copy(ptr %in, ptr %to)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)

attributes #0 = { "target-features"="+avx2,+amx-tile,+amx-int8" }
