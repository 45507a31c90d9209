; Each kernel's name ends in how many tile loads it should run at its ARGS.
; BUFFER: 65536

declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @opaque()

; A numbered load, and its twin on a branch.
; KERNEL: plain_1
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @plain_1(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %0 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %0)
  br i1 %flag, label %twice, label %rest
twice:
  %1 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %1)
  br label %rest
rest:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Both loops are sure to run the load.
; KERNEL: nested_1
; ARGS: 4 3 0
; ARGS: 0 0 0
define void @nested_1(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  br label %inner
inner:
  %j = phi i32 [ 0, %loop ], [ %j1, %inner ]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  %j1 = add i32 %j, 1
  %again = icmp slt i32 %j1, %n
  br i1 %again, label %inner, label %rest
rest:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The inner loop may not run.
; KERNEL: guarded_inner_4
; ARGS: 4 3 0
; ARGS: 0 0 0
define void @guarded_inner_4(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  br i1 %flag, label %inner, label %rest
inner:
  %j = phi i32 [ 0, %loop ], [ %j1, %inner ]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  %j1 = add i32 %j, 1
  %again = icmp slt i32 %j1, %n
  br i1 %again, label %inner, label %rest
rest:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The load is on a branch that is not taken.
; KERNEL: conditional_0
; ARGS: 4 0 0
; ARGS: 0 0 0
define void @conditional_0(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  br i1 %flag, label %some, label %rest
some:
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  br label %rest
rest:
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The loop is left before the load.
; KERNEL: early_exit_0
; ARGS: 4 0 0
; ARGS: 0 0 0
define void @early_exit_0(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  br i1 %flag, label %rest, label %exit
rest:
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A call before the load may end the process.
; KERNEL: may_stop_4
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @may_stop_4(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  call void @checks(i32 %k)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The same call after the load.
; KERNEL: stops_later_1
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @stops_later_1(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  call void @checks(i32 %k)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The stores may write the input.
; KERNEL: may_alias_4
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @may_alias_4(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A byte of the tile changes on each trip.
; KERNEL: overwritten_4
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @overwritten_4(ptr %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %at = getelementptr i8, ptr %out, i64 32768
  %last = getelementptr i8, ptr %at, i64 1023
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %at, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  %byte = trunc i32 %i to i8
  store i8 %byte, ptr %last
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; No tile survives a trip, though the memory does.
; KERNEL: wiped_4
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @wiped_4(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr @table, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t)
  call void @opaque()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A product overwrites the bias, so only the factor moves.
; KERNEL: accumulator_5
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @accumulator_5(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %bias = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr @table, i64 64)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %in, i64 64)
  %sum = call x86_amx @llvm.x86.tdpbssd.internal(i16 16, i16 64, i16 64, x86_amx %bias, x86_amx %t, x86_amx %t)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %sum)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Seven of nine get a register, and the others share the last.
; KERNEL: nine_tiles_15
; ARGS: 4 1 0
; ARGS: 0 0 0
define void @nine_tiles_15(ptr noalias %in, ptr %out, i32 %m, i32 %n, i32 %k) #0 {
entry:
  %p0 = getelementptr i8, ptr %in, i64 0
  %p1 = getelementptr i8, ptr %in, i64 64
  %p2 = getelementptr i8, ptr %in, i64 128
  %p3 = getelementptr i8, ptr %in, i64 192
  %p4 = getelementptr i8, ptr %in, i64 256
  %p5 = getelementptr i8, ptr %in, i64 320
  %p6 = getelementptr i8, ptr %in, i64 384
  %p7 = getelementptr i8, ptr %in, i64 448
  %p8 = getelementptr i8, ptr %in, i64 512
  %any = icmp sgt i32 %m, 0
  %flag = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %to = getelementptr [1024 x i8], ptr %out, i32 %i
  %t0 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p0, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t0)
  %t1 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p1, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t1)
  %t2 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p2, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t2)
  %t3 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p3, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t3)
  %t4 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p4, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t4)
  %t5 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p5, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t5)
  %t6 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p6, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t6)
  %t7 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p7, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t7)
  %t8 = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p8, i64 64)
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %to, i64 64, x86_amx %t8)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@table = constant [1024 x i8] zeroinitializer

define internal void @checks(i32 %k) memory(none) {
  %bad = icmp slt i32 %k, 0
  br i1 %bad, label %stop, label %fine
stop:
  call void @llvm.trap()
  unreachable
fine:
  ret void
}

declare void @llvm.trap()

attributes #0 = { "target-features"="+avx2,+amx-tile,+amx-int8" }
