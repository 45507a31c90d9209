; A loop with a block of 2x3 sums.
define i64 @sums(ptr %in, ptr %out, i64 %n) {
entry:
  %zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  br label %loop

loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s00 = phi x86_amx [ %zero, %entry ], [ %c00, %loop ]
  %s01 = phi x86_amx [ %zero, %entry ], [ %c01, %loop ]
  %s02 = phi x86_amx [ %zero, %entry ], [ %c02, %loop ]
  %s10 = phi x86_amx [ %zero, %entry ], [ %c10, %loop ]
  %s11 = phi x86_amx [ %zero, %entry ], [ %c11, %loop ]
  %s12 = phi x86_amx [ %zero, %entry ], [ %c12, %loop ]
  %at = getelementptr i8, ptr %in, i64 %k
  %stride = load i64, ptr %at
  %a0 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 %stride)
  %b0 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 128)
  %b1 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 256)
  %b2 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 384)
  %c00 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s00, x86_amx %a0, x86_amx %b0)
  %c01 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s01, x86_amx %a0, x86_amx %b1)
  %c02 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s02, x86_amx %a0, x86_amx %b2)
  %a1 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 64)
  %c10 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s10, x86_amx %a1, x86_amx %b0)
  %c11 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s11, x86_amx %a1, x86_amx %b1)
  %c12 = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %s12, x86_amx %a1, x86_amx %b2)
  %next = add i64 %k, 64
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit

exit:
  %end = phi i64 [ %next, %loop ]
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c00)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c01)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c02)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c10)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c11)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %c12)
  ret i64 %end
}
