; The debug information names the last line that can be counted to.
define void @clear(ptr %out) !dbg !1 {
  %t = call x86_amx @llvm.x86.tilezero.internal(i16 16, i16 64), !dbg !2
  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %out, i64 64, x86_amx %t), !dbg !2
  ret void, !dbg !2
}

declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)

!0 = !DIFile(filename: "missing.c", directory: "")
!1 = distinct !DISubprogram(name: "clear", file: !0, line: 1)
!2 = !DILocation(line: 9223372036854775807, scope: !1)
