; A call parts two stretches of tile work that some runs skip. The second needs more registers than the first.
; ARGS: 0 0 0
; ARGS: 0 0 1
define void @kernel(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) "target-features"="+amx-tile,+amx-int8" {
entry:
  %busy = icmp ne i32 %k, 0
  br i1 %busy, label %first, label %between

first:
  %zero = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  br label %between

between:
  %start = phi x86_amx [ undef, %entry ], [ %zero, %first ]
  call void @opaque()
  br i1 %busy, label %second, label %join

second:
  %a = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %b = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 80)
  %sum = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %start, x86_amx %a, x86_amx %b)
  br label %join

join:
  %factor = phi x86_amx [ %start, %between ], [ %sum, %second ]
  br i1 %busy, label %third, label %done

third:
  %c = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64)
  %d = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 128)
  %product = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %c, x86_amx %d, x86_amx %factor)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %product)
  br label %done

done:
  ret void
}

declare void @opaque()
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
