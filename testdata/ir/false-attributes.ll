; Attributes that would let a later pass inline a kernel, or move a call to it among other tile code.
; ARGS: 4 0 0
define internal i32 @first(ptr %in) #1 {
  %copy = alloca [1024 x i8]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 1, i16 4, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 1, i16 4, ptr %copy, i64 64, x86_amx %t)
  %word = load i32, ptr %copy
  ret i32 %word
}

define internal i32 @through(ptr %in) noinline nounwind willreturn memory(argmem: read) {
  %word = call i32 @first(ptr %in) #2
  ret i32 %word
}

define void @kernel(ptr noalias %in, ptr noalias %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %word = call i32 @through(ptr %in) memory(argmem: read)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %some = icmp sgt i32 %m, 0
  br i1 %some, label %store, label %done
store:
  %far = getelementptr i8, ptr %out, i64 4096
  store i32 %word, ptr %far
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %t)
  br label %done
done:
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)

attributes #0 = { "target-features"="+avx2,+amx-tile,+amx-int8" }
attributes #1 = { alwaysinline nounwind willreturn alignstack=32 memory(argmem: read) "target-features"="+avx2,+amx-tile" }
attributes #2 = { alwaysinline nounwind memory(argmem: read) }
