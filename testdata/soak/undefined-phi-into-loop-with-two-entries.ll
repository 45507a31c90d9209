; A tile that may be undefined enters a loop with two entries. One path through the loop has no tile instruction.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
b0:
  %v8 = mul i32 %n, 5184
  %v9 = add i32 %m, %v8
  %v10 = and i32 %v9, 65472
  %v11 = getelementptr i8, ptr %in, i32 %v10
  %t1 = icmp ugt i32 %k, 8
  br i1 %t1, label %b1, label %b2

b1:
  %t2 = getelementptr i8, ptr %v11, i64 56000
  %v23 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 2, i16 64, ptr %t2, i64 128)
  br label %b2

b2:
  %v25 = phi x86_amx [ undef, %b0 ], [ %v23, %b1 ]
  %t3 = icmp ugt i32 %k, 8
  br label %b3

b3:
  %t4 = getelementptr i8, ptr %v11, i64 5356
  %t5 = load i8, ptr %t4, align 1
  %v28 = zext i8 %t5 to i32
  %v29 = and i32 %v28, 7
  switch i32 %v29, label %b41 [
    i32 0, label %b4
    i32 1, label %b43
    i32 2, label %b40
    i32 3, label %b41
    i32 4, label %b42
    i32 5, label %b43
    i32 6, label %b42
  ]

b4:
  %t6 = getelementptr i8, ptr %v11, i64 492
  %t7 = load i8, ptr %t6, align 1
  %v31 = zext i8 %t7 to i32
  %v32 = and i32 %v31, 7
  %cond = icmp eq i32 %v32, 3
  br i1 %cond, label %b33, label %b5

b5:
  %v71 = and i32 %k, 3
  %v72 = add i32 %v71, 1
  ret void

b33:
  %v329 = phi x86_amx [ %v25, %b4 ]
  %v330 = and i32 %k, 3
  %v331 = mul i32 %v330, 1
  %t142 = icmp eq i32 %v331, 0
  %t143 = getelementptr i8, ptr %v11, i64 25992
  %t144 = load i8, ptr %t143, align 1
  %v335 = zext i8 %t144 to i32
  %t145 = icmp ult i32 %v335, 128
  br i1 %t145, label %b37, label %b36

b36:
  %v339 = phi x86_amx [ %v352, %b37 ], [ %v329, %b33 ]
  %v340 = phi i32 [ %v355, %b37 ], [ 0, %b33 ]
  %v341 = mul i32 %v340, 13888
  %v342 = add i32 %v10, %v341
  %v343 = and i32 %v342, 65472
  %v344 = getelementptr i8, ptr %in, i32 %v343
  %t146 = getelementptr i8, ptr %v344, i64 54496
  %v346 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 2, i16 60, ptr %t146, i64 64)
  %t147 = getelementptr i8, ptr %v344, i64 47112
  %v347 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 15, i16 64, ptr %t147, i64 128)
  %v350 = call x86_amx @llvm.x86.tdpfp16ps.internal(i16 2, i16 64, i16 60, x86_amx %v339, x86_amx %v346, x86_amx %v347)
  br label %b37

b37:
  %v352 = phi x86_amx [ %v329, %b33 ], [ %v350, %b36 ]
  %v353 = phi i32 [ 0, %b33 ], [ %v340, %b36 ]
  %v355 = add i32 %v353, 1
  %t148 = icmp ult i32 %v355, %v331
  br i1 %t148, label %b36, label %b43

b40:
  %t149 = getelementptr i8, ptr %v11, i64 61692
  %v363 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 2, i16 8, ptr %t149, i64 128)
  %t150 = getelementptr i8, ptr %v11, i64 5212
  %v366 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 2, i16 64, ptr %t150, i64 128)
  %v367 = call x86_amx @llvm.x86.tdpbssd.internal(i16 2, i16 64, i16 8, x86_amx %v25, x86_amx %v363, x86_amx %v366)
  %t151 = getelementptr i8, ptr %v11, i64 58472
  %v370 = call x86_amx @llvm.x86.tileloadd64.internal(i16 2, i16 64, ptr %t151, i64 64)
  %t152 = getelementptr i8, ptr %v11, i64 1108
  %v372 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 16, i16 64, ptr %t152, i64 64)
  %v375 = call x86_amx @llvm.x86.tdpbssd.internal(i16 2, i16 64, i16 64, x86_amx %v367, x86_amx %v370, x86_amx %v372)
  br label %b43

b41:
  %v387 = call x86_amx @llvm.x86.tilezero.internal(i16 2, i16 64)
  br label %b42

b42:
  %v389 = phi x86_amx [ %v25, %b3 ], [ %v25, %b3 ], [ %v387, %b41 ]
  br label %b43

b43:
  %v393 = phi x86_amx [ %v25, %b3 ], [ %v389, %b42 ], [ %v375, %b40 ], [ %v25, %b3 ], [ %v352, %b37 ]
  %t158 = getelementptr i8, ptr %out, i64 36272
  call void @llvm.x86.tilestored64.internal(i16 2, i16 64, ptr %t158, i64 80, x86_amx %v393)
  %t159 = icmp ugt i32 %k, 8
  %t176 = icmp ugt i32 %k, 8
  %t182 = icmp ugt i32 %k, 8
  %t184 = icmp ugt i32 %k, 8
  ret void
}

declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64) #1

declare x86_amx @llvm.x86.tileloaddt164.internal(i16, i16, ptr, i64) #1

declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #1

declare x86_amx @llvm.x86.tdpfp16ps.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #1

declare x86_amx @llvm.x86.tilezero.internal(i16, i16) #1

declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx) #1

attributes #0 = { nounwind "target-features"="+avx2,+amx-tile,+amx-int8,+amx-bf16,+amx-fp16" }
attributes #1 = { nounwind }
