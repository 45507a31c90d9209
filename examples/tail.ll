; tail.c, as clang 22 compiles it with -O2 -mamx-int8 -fno-discard-value-names -S -emit-llvm.
source_filename = "examples/tail.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define dso_local void @gemm(i32 noundef %rows, ptr noundef %a, ptr noundef %b, ptr noundef %c) local_unnamed_addr #0 {
entry:
  %0 = tail call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %b, i64 64)
  %1 = tail call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %0)
  %cmp46 = icmp sgt i32 %rows, 0
  br i1 %cmp46, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %indvars.iv = phi i64 [ %indvars.iv.next, %for.body ], [ 0, %entry ]
  %2 = trunc i64 %indvars.iv to i32
  %3 = sub i32 %rows, %2
  %cond = tail call i32 @llvm.smin.i32(i32 %3, i32 16)
  %conv = trunc nuw i32 %cond to i16
  %4 = tail call x86_amx @llvm.x86.tilezero.internal(i16 %conv, i16 64)
  %5 = tail call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %4)
  %6 = shl nsw i64 %indvars.iv, 6
  %add.ptr = getelementptr inbounds nuw i8, ptr %a, i64 %6
  %7 = tail call x86_amx @llvm.x86.tileloadd64.internal(i16 %conv, i16 64, ptr %add.ptr, i64 64)
  %8 = tail call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %7)
  %9 = tail call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %5)
  %10 = tail call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %8)
  %11 = tail call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %1)
  %12 = tail call x86_amx @llvm.x86.tdpbssd.internal(i16 %conv, i16 64, i16 64, x86_amx %9, x86_amx %10, x86_amx %11)
  %13 = tail call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %12)
  %add.ptr9.idx = shl nsw i64 %indvars.iv, 6
  %add.ptr9 = getelementptr inbounds nuw i8, ptr %c, i64 %add.ptr9.idx
  %14 = tail call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %13)
  tail call void @llvm.x86.tilestored64.internal(i16 %conv, i16 64, ptr %add.ptr9, i64 64, x86_amx %14)
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 16
  %15 = trunc nuw i64 %indvars.iv.next to i32
  %cmp = icmp sgt i32 %rows, %15
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !8
}

declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64) #1

declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx) #2

declare x86_amx @llvm.x86.tilezero.internal(i16, i16) #1

declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx) #1

declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>) #2

declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx) #1

declare i32 @llvm.smin.i32(i32, i32) #3

attributes #0 = { nounwind uwtable "min-legal-vector-width"="8192" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+amx-int8,+amx-tile,+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(none) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.mustprogress"}
