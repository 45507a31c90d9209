; A comment after "=>" gives the effects of the instruction on its line.

@resolved = ifunc void (), ptr @leaf
@other_name = alias void (), ptr @leaf
@note = private constant [18 x i8] c"tilecfg_tile_free\00", section "llvm.metadata"
@other_note = private constant [22 x i8] c"not_tilecfg_tile_free\00", section "llvm.metadata"
@llvm.global.annotations = appending global [2 x { ptr, ptr, ptr, i32, ptr }] [
  { ptr, ptr, ptr, i32, ptr } { ptr @annotated, ptr @note, ptr null, i32 5, ptr null },
  { ptr, ptr, ptr, i32, ptr } { ptr @opaque, ptr @other_note, ptr @note, i32 5, ptr null }], section "llvm.metadata"
@counter = thread_local global i32 0

declare void @opaque()
declare void @annotated()
declare void @named() nounwind willreturn
declare void @_ZN2ns6unpackEPc(ptr)
declare void @_ZN5other6unpackEPc(ptr)
declare void @marked() "tilecfg-tile-free"
declare float @expf(float)
declare float @floorf(float)
declare void @y1(ptr)
declare i64 @strlen(ptr)
declare ptr @strdup(ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare void @abort() noreturn
declare i32 @setjmp(ptr) returns_twice
declare i32 @pure(i32) memory(none)
declare i32 @personality(...)

define void @leaf() { ret void }
define internal void @layer() { call void @leaf()  ret void }
define internal void @ping(i1 %c) { br i1 %c, label %a, label %b  a: call void @pong(i1 %c)  br label %b  b: ret void }
define internal void @pong(i1 %c) { call void @ping(i1 false)  ret void }
define internal void @bad_ping() { call void @bad_pong()  ret void }
define internal void @bad_pong() { call void @bad_ping()  call void @deep()  ret void }
define internal void @deep() { call void @opaque()  ret void }
define internal void @calls_back(ptr %f) { call void %f()  ret void }
define internal void @has_assembly() { call void asm sideeffect "nop", ""()  ret void }
define internal void @has_tiles() { %t = call x86_amx @llvm.x86.tilezero.internal(i16 1, i16 4)  ret void }
define void @lies() "tilecfg-tile-free" { call void @has_tiles()  ret void }
define weak void @vouched() "tilecfg-tile-free" { call void @opaque()  ret void }
define internal void @has_fixed() { call void @llvm.x86.tilerelease()  ret void }
define weak void @weak() { ret void }
define linkonce void @linkonce() { ret void }
define linkonce_odr void @inline() { ret void }
define available_externally void @elsewhere() { ret void }
define internal void @profiled() "instrument-function-entry-inlined"="mcount" { ret void }
define internal void @asserts(i1 %c) { br i1 %c, label %a, label %b  a: call void @abort()  unreachable  b: ret void }
define internal void @spins() { br label %a  a: br label %a }
define internal void @waits(ptr %p) { br label %a  a: %v = load atomic i8, ptr %p acquire, align 1  %c = icmp eq i8 %v, 0  br i1 %c, label %a, label %b  b: ret void }
define internal i32 @looks(ptr %p) memory(argmem: read) { %v = load i32, ptr %p  ret i32 %v }
define double @cos(double %x) { call void @opaque()  ret double %x }
define i128 @__udivti3(i128 %x, i128 %y) { call void @opaque()  ret i128 %x }

define void @definitions(ptr %p) {
  call void @leaf()            ; => writes
  call void @layer()           ; => writes
  call void @ping(i1 true)     ; => writes
  call void @inline()          ; => writes
  call i32 @looks(ptr %p)      ; =>
  call void @asserts(i1 true)  ; => writes stops
  call void @spins()           ; => writes stops
  call void @waits(ptr %p)     ; => writes stops
  call void @vouched()         ; => writes stops
  call void @bad_ping()        ; => writes stops wipes
  call void @bad_pong()        ; => writes stops wipes
  call void @calls_back(ptr @leaf) ; => writes stops wipes
  call void @has_assembly()    ; => writes stops wipes
  call void @has_tiles()       ; => writes stops wipes
  call void @lies()            ; => writes stops wipes
  call void @has_fixed()       ; => writes stops wipes
  call void @weak()            ; => writes stops wipes
  call void @linkonce()        ; => writes stops wipes
  call void @elsewhere()       ; => writes stops wipes
  call void @profiled()        ; => writes stops wipes
  call void @resolved()        ; => writes stops wipes
  call void @other_name()      ; => writes stops wipes
  call void %p()               ; => writes stops wipes
  call void @leaf() [ "deopt"() ] ; => writes stops wipes
  ret void
}

define void @declarations(ptr %p) {
  call void @annotated()       ; => writes stops
  call void @named()           ; => writes
  call void @marked()          ; => writes stops
  call void @_ZN2ns6unpackEPc(ptr %p) ; => writes stops
  call void %p() "tilecfg-tile-free"  ; => writes stops
  call float @expf(float 1.0)  ; => writes
  call float @expf(float 1.0) memory(none) ; =>
  call float @floorf(float 1.0) ; =>
  call i64 @strlen(ptr %p)     ; =>
  call i32 @pure(i32 1)        ; => stops wipes
  call void @opaque()          ; => writes stops wipes
  call void @_ZN5other6unpackEPc(ptr %p) ; => writes stops wipes
  call float @expf(float 1.0) nobuiltin  ; => writes stops wipes
  call void @y1(ptr %p)        ; => writes stops wipes
  call double @cos(double 1.0) ; => writes stops wipes
  call ptr @strdup(ptr %p)     ; => writes stops wipes
  call void @qsort(ptr %p, i64 1, i64 1, ptr @leaf) ; => writes stops wipes
  call i32 @setjmp(ptr %p)     ; => writes stops wipes
  ret void
}

define void @instructions(ptr %p, i128 %n, <8 x float> %v) {
  load i8, ptr %p              ; =>
  store i8 0, ptr %p           ; => writes
  load volatile i8, ptr %p     ; => writes stops
  load atomic i8, ptr %p acquire, align 1 ; => writes
  atomicrmw add ptr %p, i8 1 seq_cst ; => writes
  fence acquire                ; => writes
  frem float 1.0, 2.0          ; =>
  udiv i64 1, 2                ; =>
  udiv i128 %n, %n             ; => stops wipes
  call float @llvm.exp.f32(float 1.0)   ; =>
  call double @llvm.cos.f64(double 1.0) ; => stops wipes
  call ptr @llvm.threadlocal.address.p0(ptr @counter) ; =>
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 9, i1 false) ; => writes
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr %p, ptr %p, i64 8, i32 8) ; => writes stops wipes
  call void @llvm.lifetime.end.p0(ptr %p)  ; => writes
  call void @llvm.stackrestore.p0(ptr %p)  ; => writes
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 64) ] ; =>
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)    ; =>
  call void @llvm.trap()       ; => stops
  call i8 @llvm.coro.suspend(token none, i1 false) ; => writes stops wipes
  call <8 x float> @llvm.x86.avx.rcp.ps.256(<8 x float> %v) ; =>
  call void @llvm.x86.sse.sfence()         ; => writes
  call void @llvm.x86.wrpkru(i32 0)        ; => writes
  call void @llvm.x86.xrstor(ptr %p, i32 0, i32 0) ; => writes stops wipes
  call void @llvm.x86.tilerelease()        ; => writes stops wipes
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 1, i16 4, ptr %p, i64 4) ; =>
  call void @llvm.x86.tilestored64.internal(i16 1, i16 4, ptr %p, i64 4, x86_amx %t) ; => writes
  call void asm sideeffect "", "~{memory}"()       ; => writes
  call i32 asm "bswap $0", "=r,0"(i32 1) memory(none) ; =>
  call void asm sideeffect "nop", ""()             ; => writes stops
  call void asm sideeffect "", "~{tmm0}"()         ; => writes stops wipes
  call void asm sideeffect "nop\0A\09.byte 1", ""() ; => writes stops wipes
  call void asm sideeffect "nop\0Acall f", ""()    ; => writes stops wipes
  ret void
}

define void @freestanding(ptr %p) "no-builtins" "target-features"="+fma" {
  call float @expf(float 1.0)            ; => writes stops wipes
  call float @llvm.exp.f32(float 1.0)    ; => stops wipes
  call float @llvm.fma.f32(float 1.0, float 1.0, float 1.0) ; =>
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 999, i1 false) ; => writes stops wipes
  call void @llvm.memset.inline.p0.i64(ptr %p, i8 0, i64 9, i1 false) ; => writes
  ret void
}

define void @one_builtin_off(ptr %p) "no-builtin-strlen" {
  call float @floorf(float 1.0) ; =>
  call i64 @strlen(ptr %p)      ; => writes stops wipes
  ret void
}
