; A tile that may be undefined enters an interpreter, some of whose arms have no tile instruction.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
b0:
  %v0 = alloca [256 x i8], align 64
  %v9 = mul i32 %n, 18752
  %v10 = add i32 %m, %v9
  %v11 = and i32 %v10, 65472
  %v220 = mul i32 0, 26176
  %v221 = add i32 %v11, %v220
  %v222 = and i32 %v221, 65472
  %v223 = getelementptr i8, ptr %in, i32 %v222
  %v224 = getelementptr i8, ptr %out, i32 %v222
  %v250 = add i32 0, 1
  %t68 = getelementptr i8, ptr %v223, i64 24704
  %t69 = load i8, ptr %t68, align 1
  %v251 = zext i8 %t69 to i32
  %v252 = add i32 %v251, %v250
  %v253 = and i32 %v252, 3
  %t70 = icmp ult i32 %v250, 6
  %v256 = select i1 %t70, i32 %v253, i32 4
  %t71 = getelementptr ptr, ptr null, i32 %v256
  %t72 = load ptr, ptr %t71, align 8
  indirectbr ptr %t72, [label %b21, label %b39, label %b58, label %b47, label %b52]

b14:                                              ; preds = %b47
  br label %b47

b19:                                              ; preds = %b21
  br label %b47

b21:                                              ; preds = %b0, %b21, %b47, %b58
  %v77 = phi i32 [ %v77, %b21 ], [ %v175, %b47 ], [ %v232, %b58 ], [ 0, %b0 ]
  %v78 = phi x86_amx [ %v78, %b21 ], [ %v190, %b47 ], [ %v239, %b58 ], [ poison, %b0 ]
  %v79 = phi i32 [ %v87, %b21 ], [ %v191, %b47 ], [ %v241, %b58 ], [ %v250, %b0 ]
  %v87 = add i32 %v79, 1
  %t19 = getelementptr i8, ptr %v223, i64 14816
  %t20 = load i8, ptr %t19, align 1
  %v88 = zext i8 %t20 to i32
  %v89 = add i32 %v88, %v87
  %v90 = and i32 %v89, 3
  %t21 = icmp ult i32 %v87, 6
  %v93 = select i1 %t21, i32 %v90, i32 4
  %t22 = getelementptr ptr, ptr null, i32 %v93
  %t23 = load ptr, ptr %t22, align 8
  indirectbr ptr %t23, [label %b21, label %b39, label %b58, label %b19, label %b52]

b39:                                              ; preds = %b47, %b0, %b21, %b58, %b39
  %v130 = phi i32 [ %v132, %b39 ], [ 0, %b58 ], [ 0, %b21 ], [ 0, %b0 ], [ 0, %b47 ]
  %v132 = add i32 %v130, 1
  br label %b39

b47:                                              ; preds = %b58, %b0, %b19, %b14
  %v175 = phi i32 [ 0, %b0 ], [ %v77, %b19 ], [ %v175, %b14 ], [ %v232, %b58 ]
  %v176 = phi x86_amx [ poison, %b0 ], [ %v78, %b19 ], [ %v190, %b14 ], [ %v239, %b58 ]
  %v177 = phi i32 [ %v250, %b0 ], [ %v87, %b19 ], [ %v191, %b14 ], [ %v241, %b58 ]
  %t47 = getelementptr i8, ptr %v224, i64 9456
  call void @llvm.x86.tilestored64.internal(i16 15, i16 40, ptr %t47, i64 128, x86_amx %v176)
  %v190 = call x86_amx @llvm.x86.tileloadd64.internal(i16 15, i16 40, ptr %in, i64 64)
  %v191 = add i32 %v177, 1
  %t52 = getelementptr i8, ptr %v223, i64 43360
  %t53 = load i8, ptr %t52, align 1
  %v192 = zext i8 %t53 to i32
  %v193 = add i32 %v192, %v191
  %v194 = and i32 %v193, 3
  %t54 = icmp ult i32 %v191, 6
  %v197 = select i1 %t54, i32 %v194, i32 4
  %t55 = getelementptr ptr, ptr null, i32 %v197
  %t56 = load ptr, ptr %t55, align 8
  indirectbr ptr %t56, [label %b21, label %b39, label %b58, label %b14, label %b52]

b52:                                              ; preds = %b21, %b0, %b47, %b58
  unreachable

b58:                                              ; preds = %b47, %b58, %b0, %b21
  %v232 = phi i32 [ %v77, %b21 ], [ 0, %b0 ], [ %v232, %b58 ], [ %v175, %b47 ]
  %v234 = phi i32 [ %v87, %b21 ], [ %v250, %b0 ], [ %v241, %b58 ], [ %v191, %b47 ]
  %v239 = call x86_amx @llvm.x86.tileloadd64.internal(i16 15, i16 40, ptr %in, i64 64)
  %v241 = add i32 %v234, 1
  %t63 = getelementptr i8, ptr %v223, i64 29312
  %t64 = load i8, ptr %t63, align 1
  %v242 = zext i8 %t64 to i32
  %v243 = add i32 %v242, %v241
  %v244 = and i32 %v243, 3
  %t65 = icmp ult i32 %v241, 6
  %v247 = select i1 %t65, i32 %v244, i32 4
  %t66 = getelementptr ptr, ptr null, i32 %v247
  %t67 = load ptr, ptr %t66, align 8
  indirectbr ptr %t67, [label %b21, label %b39, label %b58, label %b47, label %b52]

  uselistorder i32 %k, { 1, 2, 0, 3, 4, 5 }
  uselistorder ptr %v0, { 1, 0 }
  uselistorder ptr %v223, { 1, 2, 3, 0 }
  uselistorder i32 %v250, { 1, 2, 0, 3, 4 }
  uselistorder label %b21, { 3, 2, 1, 0 }
  uselistorder i32 %v77, { 2, 1, 3, 0 }
  uselistorder x86_amx %v78, { 1, 0 }
  uselistorder i32 %v87, { 1, 2, 3, 4, 0 }
  uselistorder label %b39, { 3, 0, 4, 2, 1 }
  uselistorder i32 %v132, { 1, 0 }
  uselistorder label %b47, { 0, 2, 3, 1 }
  uselistorder i32 %v191, { 0, 2, 3, 1, 4 }
  uselistorder label %b52, { 3, 2, 0, 1 }
  uselistorder label %b58, { 1, 0, 3, 2 }
  uselistorder i32 %v232, { 3, 2, 1, 0 }
  uselistorder x86_amx %v239, { 1, 0 }
  uselistorder i32 %v241, { 3, 4, 2, 1, 0 }
}

declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64) #1

declare x86_amx @llvm.x86.tileloaddt164.internal(i16, i16, ptr, i64) #1

declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx) #1

uselistorder ptr @llvm.x86.tileloadd64.internal, { 1, 0 }

attributes #0 = { nounwind "target-features"="+avx2,+amx-tile,+amx-int8,+amx-bf16,+amx-fp16" }
attributes #1 = { nounwind }
attributes #2 = { returns_twice }
