; Shapes that invokes return: one is used at once, and one through a phi. A switch names one block twice,
; one block cannot be reached, and values have numbers that they do not spell out.
; ARGS: 3 1 0
; ARGS: 16 2 0
; ARGS: 7 0 0
define internal i16 @rows(i32 %m) noinline {
  call void @opaque()
  %rows = trunc i32 %m to i16
  ret i16 %rows
}

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32) #0 personality ptr @__gxx_personality_v0 {
  invoke i16 @rows(i32 %m) to label %first unwind label %pad
first:
  call x86_amx @llvm.x86.tileloadd64.internal(i16 %2, i16 64, ptr %in, i64 64)
  switch i32 %n, label %again [ i32 1, label %join
                                i32 2, label %join ]
again:
  %other = invoke i16 @rows(i32 5) to label %join unwind label %pad
never:
  %loop = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %3, x86_amx %3, x86_amx %3)
  br label %join
join:
  %r = phi i16 [ 4, %first ], [ 4, %first ], [ %other, %again ], [ 1, %never ]
  %b = call x86_amx @llvm.x86.tileloadd64.internal(i16 %r, i16 32, ptr %in, i64 128)
  call void @llvm.x86.tilestored64.internal(i16 %r, i16 32, ptr %out, i64 64, x86_amx %b)
  %far = getelementptr i8, ptr %out, i64 4096
  call void @llvm.x86.tilestored64.internal(i16 %2, i16 64, ptr %far, i64 64, x86_amx %3)
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare i32 @__gxx_personality_v0(...)
declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)

attributes #0 = { "target-features"="+avx2,+amx-tile,+amx-int8" }
