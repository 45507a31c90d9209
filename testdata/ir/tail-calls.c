// The release comes before a musttail call, and before a call that can be a jump.
// ARGS: 3 0 0
// ARGS: 0 1 0
#include <immintrin.h>
void opaque(void);

__attribute__((noinline)) void step(const char *in, char *out, int m, int n, int k) {
  _tile_stored_internal(16, 64, out, 64, _tile_loadd_internal(16, 64, in, 64));
  if (m > 0) __attribute__((musttail)) return step(in + 1024, out + 1024, m - 1, n, k);
}

void kernel(const char *in, char *out, int m, int n, int k) {
  step(in, out, m, n, k);
  _tile_stored_internal(4, 64, out + 8192, 64, _tile_loadd_internal(4, 64, in, 64));
  opaque();
}
