; Each function has one tile load, marked "; load". A mark on another instruction says what that does to the load's memory:
;   spares   never writes it
;   later    writes only what the load reads on another trip
;   changes  may write it

@table = constant [1024 x i8] zeroinitializer
@first = global [4096 x i8] zeroinitializer
@second = internal thread_local(initialexec) global [4096 x i8] zeroinitializer
@declared = external global [4096 x i8]
@first_again = alias i8, ptr @first

declare void @opaque()
declare void @takes(ptr)
declare void @fills(ptr captures(none))
declare void @looks(ptr nocapture readonly)
declare void @only(ptr) memory(argmem: write)
declare void @reads(ptr) memory(read, inaccessiblemem: readwrite)
declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite)
declare void @free(ptr captures(none)) allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare float @expf(float) memory(write)
declare ptr @memcpy(ptr, ptr, i64)

define internal void @helper() { store i8 0, ptr @first  ret void }
define internal void @signals(ptr %p) memory(argmem: readwrite) { store atomic i8 1, ptr %p release, align 1  ret void }

define void @parameter(ptr %p, ptr %q, ptr noalias %r, i64 %s) {
  %slot = alloca [64 x i8]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 %s) ; load
  %before = getelementptr i8, ptr %p, i64 -9000
  store i8 0, ptr %before      ; changes
  store i8 0, ptr %q           ; changes
  store i8 0, ptr @first       ; changes
  store i8 0, ptr %r           ; spares
  store i8 0, ptr %slot        ; spares
  %v = load i8, ptr %q         ; spares
  %w = load volatile i8, ptr %slot ; changes
  fence acquire                ; changes
  call void @only(ptr %slot)   ; spares
  call void @only(ptr %q)      ; changes
  call void @reads(ptr %p)     ; spares
  call void @signals(ptr %slot) ; changes
  call float @expf(float 1.0)  ; spares
  call ptr @memcpy(ptr %slot, ptr %p, i64 4) ; spares
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 4, i1 false) ; spares
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 4, i1 true)  ; changes
  call void @llvm.lifetime.end.p0(ptr %slot) ; spares
  ret void
}

define void @maybe_errno(ptr %p, i16 %colsb) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 1, i16 %colsb, ptr %p, i64 4) ; load
  call float @expf(float 1.0)  ; changes
  ret void
}

define void @restricted(ptr noalias, ptr, i64 %s) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %0, i64 %s) ; load
  %loaded = load ptr, ptr %1
  store i8 0, ptr %loaded      ; spares
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %1, i64 %s, x86_amx %t) ; spares
  call void @helper()          ; spares
  call void @opaque()          ; changes
  call void @free(ptr %1)      ; changes
  store atomic i8 1, ptr %1 release, align 1 ; changes
  ret void
}

define void @private(ptr %q, i1 %c) {
  %a = alloca [1024 x i8]
  %b = alloca [1024 x i8]
  %other = alloca [1024 x i8]
  call void @fills(ptr %a)     ; changes
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %a, i64 64) ; load
  call void @looks(ptr %a)     ; spares
  call void @takes(ptr %other) ; spares
  fence seq_cst                ; spares
  %same = icmp eq ptr %a, %q
  %either = select i1 %c, ptr %b, ptr %a
  store i8 0, ptr %either      ; changes
  call void @llvm.lifetime.end.p0(ptr %a) ; changes
  call void @llvm.stackrestore.p0(ptr %q) ; changes
  call void @llvm.x86.wrpkru(i32 0)       ; changes
  ret void
}

define void @stored(ptr %q) {
  %a = alloca [1024 x i8]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %a, i64 64) ; load
  %inside = getelementptr i8, ptr %a, i64 2000
  store ptr %inside, ptr %q    ; spares
  %loaded = load ptr, ptr %q
  store i8 0, ptr %loaded      ; changes
  call void @opaque()          ; changes
  ret void
}

define void @through_integer(ptr noalias %p) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64) ; load
  %n = ptrtoint ptr %p to i64
  %q = inttoptr i64 %n to ptr
  store i8 0, ptr %q           ; changes
  ret void
}

define void @through_vector(ptr noalias %p, <2 x i64> %i) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64) ; load
  %v = getelementptr i8, ptr %p, <2 x i64> %i
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> zeroinitializer, <2 x ptr> %v, <2 x i1> splat (i1 true)) ; changes
  %q = extractelement <2 x ptr> %v, i32 1
  store i8 0, ptr %q           ; changes
  ret void
}

define void @heap(ptr %q) {
  %p = call ptr @malloc(i64 1024)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64) ; load
  store i8 0, ptr %q           ; spares
  call void @free(ptr %p)      ; changes
  ret void
}

define void @constant(ptr %q) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr @table, i64 64) ; load
  store i8 0, ptr %q           ; spares
  call void @takes(ptr @table) ; spares
  ret void
}

define void @globals() {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr getelementptr inbounds nuw (i8, ptr @first, i64 1024), i64 64) ; load
  store i8 0, ptr @second      ; spares
  store i8 0, ptr @first       ; spares
  store i8 0, ptr getelementptr ([4096 x i8], ptr @first, i64 0, i64 2047) ; changes
  store i8 0, ptr @first_again ; changes
  store i8 0, ptr @declared    ; changes
  call void @helper()          ; changes
  ret void
}

define void @negative_stride(ptr %p, i16 %rows) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 %rows, i16 32, ptr %p, i64 -128) ; load
  %a = getelementptr i32, ptr %p, i64 8
  store i32 0, ptr %a          ; spares
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %a, i64 -256, x86_amx %t) ; spares
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %a, i64 -64, x86_amx %t)  ; changes
  %last = getelementptr i8, ptr %p, i64 -1920
  store i8 0, ptr %last        ; changes
  %below = getelementptr i8, ptr %last, i8 255
  store i8 0, ptr %below       ; spares
  store i16 0, ptr %below      ; changes
  call void @llvm.memset.p0.i64(ptr %below, i8 0, i64 1, i1 false) ; spares
  call void @only(ptr %a)      ; changes
  ret void
}

define void @walks(ptr %start, i1 %c) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64) ; load
  %next = getelementptr i8, ptr %p, i64 1024
  store i8 0, ptr %next        ; later
  store i8 0, ptr %start       ; changes
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define void @scoped(ptr %p, ptr %q) {
  store i8 0, ptr %q, !alias.scope !0 ; changes
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64), !noalias !0 ; load
  store i8 0, ptr %q, !alias.scope !0 ; spares
  store i8 0, ptr %q, !alias.scope !1 ; changes
  store i8 0, ptr %q, !noalias !0     ; changes
  ret void
}

define void @scoped_in_loop(ptr %p, ptr %q, i1 %c) {
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64), !noalias !0 ; load
  store i8 0, ptr %q, !alias.scope !0 ; later
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define void @scope_entered_twice(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 16, i16 64, ptr %p, i64 64), !noalias !0 ; load
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 0, ptr %q, !alias.scope !0 ; changes
  ret void
}

!0 = !{!2}
!1 = !{!2, !3}
!2 = distinct !{!2, !4, !"f: argument 0"}
!3 = distinct !{!3, !4, !"f: argument 1"}
!4 = distinct !{!4, !"f"}
