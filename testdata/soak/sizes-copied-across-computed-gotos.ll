; Tile phis of changing shapes cross computed gotos, so the allocation adds phis of sizes and copies into them.
; LLVM miscompiles such a copy if it is spelled as a bitcast.
; BUFFER: 131072
; ARGS: 16 15 1
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@kernel.table171 = internal constant [5 x ptr] [ptr blockaddress(@kernel, %b18), ptr blockaddress(@kernel, %b19), ptr blockaddress(@kernel, %b20), ptr blockaddress(@kernel, %b21), ptr blockaddress(@kernel, %b22)]
@kernel.table224 = internal constant [5 x ptr] [ptr blockaddress(@kernel, %b30), ptr blockaddress(@kernel, %b31), ptr blockaddress(@kernel, %b32), ptr blockaddress(@kernel, %b33), ptr blockaddress(@kernel, %b34)]
@kernel.table264 = internal constant [5 x ptr] [ptr blockaddress(@kernel, %b36), ptr blockaddress(@kernel, %b37), ptr blockaddress(@kernel, %b38), ptr blockaddress(@kernel, %b39), ptr blockaddress(@kernel, %b40)]
@kernel.table288 = internal constant [5 x ptr] [ptr blockaddress(@kernel, %b42), ptr blockaddress(@kernel, %b43), ptr blockaddress(@kernel, %b44), ptr blockaddress(@kernel, %b45), ptr blockaddress(@kernel, %b46)]
@kernel.table312 = internal constant [5 x ptr] [ptr blockaddress(@kernel, %b48), ptr blockaddress(@kernel, %b49), ptr blockaddress(@kernel, %b50), ptr blockaddress(@kernel, %b51), ptr blockaddress(@kernel, %b52)]
@kernel.escaped = internal global ptr null
@wiper = global ptr @opaque

define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
b0:
  %v0 = alloca [12288 x i8], align 64
  %v9 = mul i32 %n, 14144
  %v10 = add i32 %m, %v9
  %v11 = and i32 %v10, 65472
  %v12 = getelementptr i8, ptr %in, i32 %v11
  %v19 = mul i32 %n, 37
  %v20 = and i32 %v19, 271
  %v21 = add i32 %v20, -1
  %v22 = trunc i32 %v20 to i16
  %v23 = shl i32 %v20, 2
  %v24 = trunc i32 %v23 to i16
  %v25 = getelementptr i8, ptr %v12, i64 1628
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %v25, i64 12288, i1 false)
  %v27 = getelementptr i8, ptr %v12, i64 932
  call void @llvm.memcpy.p0.p0.i64(ptr %v0, ptr %v27, i64 12288, i1 false)
  store ptr %v0, ptr @kernel.escaped, align 8
  %t5 = getelementptr i8, ptr %v12, i64 23884
  %t6 = load i8, ptr %t5, align 1
  %v49 = zext i8 %t6 to i32
  %t7 = icmp ult i32 %v49, 128
  br i1 %t7, label %b2, label %b1, !prof !0

b1:
  br label %b3

b2:
  br label %b3

b3:
  %t19 = icmp ugt i32 %v49, 128
  br i1 %t19, label %b5, label %b4, !prof !0

b4:
  br label %b6

b5:
  br label %b6

b6:
  %v96 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 20, ptr %in, i64 64)
  %v104 = zext i16 16 to i32
  %v105 = trunc i32 %v104 to i16
  %v106 = call x86_amx @llvm.x86.tileloadd64.internal(i16 4, i16 %v105, ptr %in, i64 64)
  %t25 = icmp ult i32 %v21, 16
  br i1 %t25, label %b8, label %b7, !prof !0

b7:
  br label %b54

b8:
  %v116 = zext i16 %v24 to i32
  %v117 = trunc i32 %v116 to i16
  %v118 = call x86_amx @llvm.x86.tileloadd64.internal(i16 5, i16 %v117, ptr %in, i64 64)
  %v121 = zext i16 16 to i32
  %v122 = trunc i32 %v121 to i16
  %v123 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 %v122, ptr %in, i64 64)
  %t29 = getelementptr i8, ptr %v12, i64 7788
  %t30 = load i8, ptr %t29, align 1
  %v125 = zext i8 %t30 to i32
  %t31 = icmp ult i32 %v125, 128
  br i1 %t31, label %b10, label %b9, !prof !0

b9:
  br label %b11

b10:
  %v132 = zext i16 %v24 to i32
  %v133 = trunc i32 %v132 to i16
  %v134 = call x86_amx @llvm.x86.tileloadd64.internal(i16 5, i16 %v133, ptr %in, i64 64)
  br label %b11

b11:
  %v136 = phi x86_amx [ %v118, %b9 ], [ %v134, %b10 ]
  %v142 = zext i16 16 to i32
  %v143 = trunc i32 %v142 to i16
  %v144 = call x86_amx @llvm.x86.tileloadd64.internal(i16 5, i16 %v143, ptr %in, i64 64)
  %t35 = icmp ugt i32 %v125, 128
  br i1 %t35, label %b13, label %b12, !prof !0

b12:
  br label %b17

b13:
  %v149 = and i32 %k, 7
  %v150 = add i32 %v149, 1
  br label %b14

b14:
  %v153 = phi i32 [ 0, %b13 ], [ %v158, %b15 ]
  %v158 = add i32 %v153, 1
  %t36 = icmp ne i32 %v158, %v150
  br i1 %t36, label %b15, label %b16, !prof !1

b15:
  br label %b14

b16:
  br label %b17

b17:
  %v164 = add i32 0, 1
  %t37 = getelementptr i8, ptr %v12, i64 16020
  %t38 = load i8, ptr %t37, align 1
  %v165 = zext i8 %t38 to i32
  %v166 = add i32 %v165, %v164
  %v167 = and i32 %v166, 3
  %t39 = icmp ult i32 %v164, 6
  %v170 = select i1 %t39, i32 %v167, i32 4
  %t40 = getelementptr ptr, ptr @kernel.table171, i32 %v170
  %t41 = load ptr, ptr %t40, align 8
  indirectbr ptr %t41, [label %b18, label %b19, label %b20, label %b21, label %b22]

b18:
  br label %b23

b19:
  br label %b35

b20:
  br label %b41

b21:
  br label %b47

b22:
  br label %b53

b23:
  %v177 = phi i16 [ 4, %b18 ], [ %v177, %b30 ], [ %v230, %b36 ], [ %v270, %b42 ], [ %v294, %b48 ]
  %v178 = phi i16 [ 16, %b18 ], [ %v178, %b30 ], [ %v231, %b36 ], [ %v271, %b42 ], [ %v295, %b48 ]
  %v179 = phi x86_amx [ %v123, %b18 ], [ %v179, %b30 ], [ %v256, %b36 ], [ %v272, %b42 ], [ %v304, %b48 ]
  %v180 = phi x86_amx [ %v144, %b18 ], [ %v191, %b30 ], [ %v233, %b36 ], [ %v273, %b42 ], [ %v297, %b48 ]
  %v181 = phi x86_amx [ %v106, %b18 ], [ %v181, %b30 ], [ %v234, %b36 ], [ %v274, %b42 ], [ %v298, %b48 ]
  %v182 = phi x86_amx [ %v96, %b18 ], [ %v182, %b30 ], [ %v235, %b36 ], [ %v275, %b42 ], [ %v299, %b48 ]
  %v184 = phi x86_amx [ %v136, %b18 ], [ %v184, %b30 ], [ %v250, %b36 ], [ %v280, %b42 ], [ %v301, %b48 ]
  %v185 = phi i32 [ %v164, %b18 ], [ %v217, %b30 ], [ %v257, %b36 ], [ %v281, %b42 ], [ %v305, %b48 ]
  %v187 = and i32 %n, 3
  %v188 = mul i32 %v187, 1
  br label %b24

b24:
  %v191 = phi x86_amx [ %v180, %b23 ], [ %v208, %b28 ]
  %v192 = phi x86_amx [ undef, %b23 ], [ %v213, %b28 ]
  %v193 = phi i32 [ 0, %b23 ], [ %v215, %b28 ]
  %t42 = icmp eq i32 %v193, %v188
  br i1 %t42, label %b29, label %b25, !prof !2

b25:
  %t43 = icmp ne i32 %v193, 0
  br i1 %t43, label %b27, label %b26, !prof !1

b26:
  br label %b28

b27:
  %t44 = getelementptr i8, ptr %v0, i64 5120
  %v200 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %t44, i64 64)
  %v201 = lshr i16 %v24, 2
  %v203 = call x86_amx @llvm.x86.tdpbuud.internal(i16 %v201, i16 64, i16 64, x86_amx %v192, x86_amx %v192, x86_amx %v200)
  %v205 = call x86_amx @llvm.x86.tdpbusd.internal(i16 5, i16 %v178, i16 %v178, x86_amx %v191, x86_amx %v191, x86_amx %v181)
  %t45 = getelementptr i8, ptr %v0, i64 5120
  call void @llvm.x86.tilestored64.internal(i16 %v22, i16 64, ptr %t45, i64 -64, x86_amx %v203)
  br label %b28

b28:
  %v208 = phi x86_amx [ %v191, %b26 ], [ %v205, %b27 ]
  %v209 = getelementptr i8, ptr %out, i64 2048
  %v210 = getelementptr i8, ptr %v209, i64 -2048
  %v211 = zext i16 %v22 to i32
  %v212 = trunc i32 %v211 to i16
  %t46 = getelementptr i8, ptr %v210, i64 6144
  %v213 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 %v212, i16 64, ptr %t46, i64 64)
  %v215 = add i32 %v193, 1
  br label %b24

b29:
  %v217 = add i32 %v185, 1
  %t47 = getelementptr i8, ptr %v12, i64 61424
  %t48 = load i8, ptr %t47, align 1
  %v218 = zext i8 %t48 to i32
  %v219 = add i32 %v218, %v217
  %v220 = and i32 %v219, 3
  %t49 = icmp ult i32 %v217, 6
  %v223 = select i1 %t49, i32 %v220, i32 4
  %t50 = getelementptr ptr, ptr @kernel.table224, i32 %v223
  %t51 = load ptr, ptr %t50, align 8
  indirectbr ptr %t51, [label %b30, label %b31, label %b32, label %b33, label %b34]

b30:
  br label %b23

b31:
  br label %b35

b32:
  br label %b41

b33:
  br label %b47

b34:
  br label %b53

b35:
  %v230 = phi i16 [ 4, %b19 ], [ %v177, %b31 ], [ %v230, %b37 ], [ %v270, %b43 ], [ %v294, %b49 ]
  %v231 = phi i16 [ 16, %b19 ], [ %v178, %b31 ], [ %v231, %b37 ], [ %v271, %b43 ], [ %v295, %b49 ]
  %v232 = phi x86_amx [ %v123, %b19 ], [ %v179, %b31 ], [ %v256, %b37 ], [ %v272, %b43 ], [ %v304, %b49 ]
  %v233 = phi x86_amx [ %v144, %b19 ], [ %v191, %b31 ], [ %v233, %b37 ], [ %v273, %b43 ], [ %v297, %b49 ]
  %v234 = phi x86_amx [ %v106, %b19 ], [ %v181, %b31 ], [ %v234, %b37 ], [ %v274, %b43 ], [ %v298, %b49 ]
  %v235 = phi x86_amx [ %v96, %b19 ], [ %v182, %b31 ], [ %v235, %b37 ], [ %v275, %b43 ], [ %v299, %b49 ]
  %v237 = phi x86_amx [ %v136, %b19 ], [ %v184, %b31 ], [ %v250, %b37 ], [ %v280, %b43 ], [ %v301, %b49 ]
  %v238 = phi i32 [ %v164, %b19 ], [ %v217, %b31 ], [ %v257, %b37 ], [ %v281, %b43 ], [ %v305, %b49 ]
  %v239 = zext i16 %v230 to i32
  %v240 = trunc i32 %v239 to i16
  %v241 = zext i16 %v24 to i32
  %v242 = trunc i32 %v241 to i16
  %t52 = getelementptr i8, ptr %v12, i64 37128
  %v243 = call x86_amx @llvm.x86.tileloadd64.internal(i16 %v240, i16 %v242, ptr %t52, i64 128)
  %v244 = call x86_amx @llvm.x86.tdpfp16ps.internal(i16 5, i16 %v24, i16 %v231, x86_amx %v237, x86_amx %v233, x86_amx %v243)
  %t53 = getelementptr i8, ptr %v12, i64 48876
  %t54 = load i8, ptr %t53, align 1
  %v245 = zext i8 %t54 to i32
  %t55 = icmp ult i32 %v245, 128
  %v247 = select i1 %t55, ptr %v0, ptr %v0
  %t56 = getelementptr i8, ptr %v247, i64 6144
  call void @llvm.x86.tilestored64.internal(i16 5, i16 %v24, ptr %t56, i64 64, x86_amx %v244)
  %v250 = call x86_amx @llvm.x86.tilezero.internal(i16 5, i16 %v24)
  %v251 = ptrtoint ptr %out to i64
  %v252 = inttoptr i64 %v251 to ptr
  %t57 = getelementptr i8, ptr %v252, i64 5056
  %v254 = call x86_amx @llvm.x86.tileloaddt164.internal(i16 5, i16 %v231, ptr %t57, i64 64)
  %v256 = call x86_amx @llvm.x86.tdpbusd.internal(i16 16, i16 %v231, i16 20, x86_amx %v232, x86_amx %v235, x86_amx %v254)
  %v257 = add i32 %v238, 1
  %t58 = getelementptr i8, ptr %v12, i64 30612
  %t59 = load i8, ptr %t58, align 1
  %v258 = zext i8 %t59 to i32
  %v259 = add i32 %v258, %v257
  %v260 = and i32 %v259, 3
  %t60 = icmp ult i32 %v257, 6
  %v263 = select i1 %t60, i32 %v260, i32 4
  %t61 = getelementptr ptr, ptr @kernel.table264, i32 %v263
  %t62 = load ptr, ptr %t61, align 8
  indirectbr ptr %t62, [label %b36, label %b37, label %b38, label %b39, label %b40]

b36:
  br label %b23

b37:
  br label %b35

b38:
  br label %b41

b39:
  br label %b47

b40:
  br label %b53

b41:
  %v270 = phi i16 [ 4, %b20 ], [ %v177, %b32 ], [ %v230, %b38 ], [ %v270, %b44 ], [ %v294, %b50 ]
  %v271 = phi i16 [ 16, %b20 ], [ %v178, %b32 ], [ %v231, %b38 ], [ %v271, %b44 ], [ %v295, %b50 ]
  %v272 = phi x86_amx [ %v123, %b20 ], [ %v179, %b32 ], [ %v256, %b38 ], [ %v272, %b44 ], [ %v304, %b50 ]
  %v273 = phi x86_amx [ %v144, %b20 ], [ %v191, %b32 ], [ %v233, %b38 ], [ %v273, %b44 ], [ %v297, %b50 ]
  %v274 = phi x86_amx [ %v106, %b20 ], [ %v181, %b32 ], [ %v234, %b38 ], [ %v274, %b44 ], [ %v298, %b50 ]
  %v275 = phi x86_amx [ %v96, %b20 ], [ %v182, %b32 ], [ %v235, %b38 ], [ %v275, %b44 ], [ %v299, %b50 ]
  %v278 = phi i32 [ %v164, %b20 ], [ %v217, %b32 ], [ %v257, %b38 ], [ %v281, %b44 ], [ %v305, %b50 ]
  %t64 = getelementptr i8, ptr %v12, i64 18256
  %v280 = call x86_amx @llvm.x86.tileloadd64.internal(i16 5, i16 %v24, ptr %t64, i64 64)
  %v281 = add i32 %v278, 1
  %t65 = getelementptr i8, ptr %v12, i64 608
  %t66 = load i8, ptr %t65, align 1
  %v282 = zext i8 %t66 to i32
  %v283 = add i32 %v282, %v281
  %v284 = and i32 %v283, 3
  %t67 = icmp ult i32 %v281, 6
  %v287 = select i1 %t67, i32 %v284, i32 4
  %t68 = getelementptr ptr, ptr @kernel.table288, i32 %v287
  %t69 = load ptr, ptr %t68, align 8
  indirectbr ptr %t69, [label %b42, label %b43, label %b44, label %b45, label %b46]

b42:
  br label %b23

b43:
  br label %b35

b44:
  br label %b41

b45:
  br label %b47

b46:
  br label %b53

b47:
  %v294 = phi i16 [ 4, %b21 ], [ %v177, %b33 ], [ %v230, %b39 ], [ %v270, %b45 ], [ %v294, %b51 ]
  %v295 = phi i16 [ 16, %b21 ], [ %v178, %b33 ], [ %v231, %b39 ], [ %v271, %b45 ], [ %v295, %b51 ]
  %v296 = phi x86_amx [ %v123, %b21 ], [ %v179, %b33 ], [ %v256, %b39 ], [ %v272, %b45 ], [ %v304, %b51 ]
  %v297 = phi x86_amx [ %v144, %b21 ], [ %v191, %b33 ], [ %v233, %b39 ], [ %v273, %b45 ], [ %v297, %b51 ]
  %v298 = phi x86_amx [ %v106, %b21 ], [ %v181, %b33 ], [ %v234, %b39 ], [ %v274, %b45 ], [ %v298, %b51 ]
  %v299 = phi x86_amx [ %v96, %b21 ], [ %v182, %b33 ], [ %v235, %b39 ], [ %v275, %b45 ], [ %v299, %b51 ]
  %v301 = phi x86_amx [ %v136, %b21 ], [ %v184, %b33 ], [ %v250, %b39 ], [ %v280, %b45 ], [ %v301, %b51 ]
  %v302 = phi i32 [ %v164, %b21 ], [ %v217, %b33 ], [ %v257, %b39 ], [ %v281, %b45 ], [ %v305, %b51 ]
  %t70 = getelementptr i8, ptr %out, i64 4092
  call void @llvm.x86.tilestored64.internal(i16 16, i16 %v295, ptr %t70, i64 64, x86_amx %v296)
  %t71 = getelementptr i8, ptr %v12, i64 21616
  %v304 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 %v295, ptr %t71, i64 80)
  %v305 = add i32 %v302, 1
  %t72 = getelementptr i8, ptr %v12, i64 23556
  %t73 = load i8, ptr %t72, align 1
  %v306 = zext i8 %t73 to i32
  %v307 = add i32 %v306, %v305
  %v308 = and i32 %v307, 3
  %t74 = icmp ult i32 %v305, 6
  %v311 = select i1 %t74, i32 %v308, i32 4
  %t75 = getelementptr ptr, ptr @kernel.table312, i32 %v311
  %t76 = load ptr, ptr %t75, align 8
  indirectbr ptr %t76, [label %b48, label %b49, label %b50, label %b51, label %b52]

b48:
  br label %b23

b49:
  br label %b35

b50:
  br label %b41

b51:
  br label %b47

b52:
  br label %b53

b53:
  br label %b54

b54:
  ret void
}

define hidden void @kernel.helper1(ptr %p, i32 %depth) #0 {
  %stops = icmp eq i32 %depth, 0
  br i1 %stops, label %done, label %calls

calls:
  br label %done

done:
  ret void
}

define dso_local void @kernel.helper2(ptr %p, i32 %depth) #1 {
  ret void
}

define hidden void @kernel.micro0.helper3(ptr %p, i32 %depth) #0 {
  %stops = icmp eq i32 %depth, 0
  br i1 %stops, label %done, label %calls

calls:
  br label %done

done:
  ret void
}

declare void @opaque()

declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64) #2

declare x86_amx @llvm.x86.tileloaddt164.internal(i16, i16, ptr, i64) #2

declare x86_amx @llvm.x86.tdpbusd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #2

declare x86_amx @llvm.x86.tdpbuud.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #2

declare x86_amx @llvm.x86.tdpfp16ps.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #2

declare x86_amx @llvm.x86.tilezero.internal(i16, i16) #2

declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx) #2

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

define weak void @replaced_by_opaque() {
  ret void
}

attributes #0 = { nounwind "target-features"="+avx2,+amx-tile,+amx-int8,+amx-bf16,+amx-fp16,+pku,+clzero" }
attributes #1 = { noinline nounwind memory(argmem: write) }
attributes #2 = { nounwind }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!0 = !{!"branch_weights", i32 128, i32 128}
!1 = !{!"branch_weights", i32 248, i32 8}
!2 = !{!"branch_weights", i32 8, i32 248}
