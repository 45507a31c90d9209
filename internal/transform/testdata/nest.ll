; Two sums swap roles in an inner loop with two exits. Values of several types are used after it.
%pair = type { i32, ptr }

define i64 @nest(ptr %in, ptr %out, i64 %n) #0 {
entry:
  br label %outer

outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %done ]
  %zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  br label %inner

inner:
  %k = phi i64 [ 0, %outer ], [ %k.next, %latch ]
  %busy = phi x86_amx [ %zero, %outer ], [ %idle, %latch ]
  %idle = phi x86_amx [ %zero, %outer ], [ %sum, %latch ]
  %"the address" = getelementptr i8, ptr %in, i64 %k
  %a = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %"the address", i64 64)
  %b = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %sum = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %busy, x86_amx %a, x86_amx %b)
  %0 = load %pair, ptr %"the address"
  %vector = load <2 x ptr addrspace(1)>, ptr %in
  %key = extractvalue %pair %0, 0
  %callee = extractvalue %pair %0, 1
  switch i32 %key, label %latch [ i32 1, label %early
                                  i32 2, label %early ]

latch:
  %k.next = add i64 %k, 64
  %more = icmp ult i64 %k.next, %n
  br i1 %more, label %inner, label %done, !llvm.loop !0

early:
  call void %callee(<2 x ptr addrspace(1)> noundef %vector, %pair %0)
  br label %done

done:
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr align 64 %"the address", i64 64, x86_amx %sum)
  %j.next = add i64 %j, %k
  %again = icmp ugt i64 %n, %k
  br i1 %again, label %outer, label %exit

exit:
  %result = mul nsw i64 %j.next, %k
  ret i64 %result
}

declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare token @llvm.coro.save(ptr)
declare void @plain()
declare void @barrier() convergent
declare void @once() #1

attributes #0 = { nounwind }
attributes #1 = { noduplicate }

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!3}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
