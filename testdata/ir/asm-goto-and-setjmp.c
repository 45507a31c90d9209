// Tiles live across an asm goto whose output is a shape, and across a longjmp.
// ARGS: 5 0 0
// ARGS: 9 1 0
#include <immintrin.h>
#include <setjmp.h>
void opaque(void);
static jmp_buf back;

__attribute__((noinline)) static void leave(void) { opaque(), longjmp(back, 1); }

void kernel(const char *in, char *out, int m, int n, int k) {
  _tile1024i kept = _tile_loadd_internal(16, 64, in, 64);
  kept = _tile_dpbssd_internal(16, 64, 64, kept, _tile_loadd_internal(16, 64, in + 1024, 64), _tile_loadd_internal(16, 64, in + 2048, 64));
  int rows;
  asm goto("mov %1, %0; test %2, %2; jnz %l[taken]" : "=&r"(rows) : "r"(m), "r"(n) : "cc" : taken);
  _tile_stored_internal(rows, 32, out + 2048, 64, _tile_loadd_internal(rows, 32, in, 128));
  if (0)
  taken:
    _tile_stored_internal(rows, 16, out + 3072, 64, _tile_loadd_internal(rows, 16, in, 256));
  if (!setjmp(back)) {
    _tile_stored_internal(8, 64, out + 1024, 64, _tile_loadd_internal(8, 64, in, 64));
    leave();
  }
  _tile_stored_internal(16, 64, out, 64, kept);
}
