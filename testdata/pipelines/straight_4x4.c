// A fully unrolled 64x64x256 product with restrict pointers: sixteen sums are live in one block.
// ARGS: 6 0 0
#include <immintrin.h>

#define EACH(i) _Pragma("unroll") for (int i = 0; i < 4; i++)

void kernel(const char *restrict in, char *restrict out, int blocks, int n, int k) {
  for (int block = 0; block < blocks; block++, in += 32768, out += 16384) {
    _tile1024i c[4][4], b[4];
    EACH(r) EACH(s) c[r][s] = __builtin_ia32_tilezero_internal(16, 64);
    EACH(step) {
      EACH(s) b[s] = _tile_loadd_internal(16, 64, in + 16384 + (step * 4 + s) * 1024, 64);
      EACH(r) {
        _tile1024i a = _tile_loadd_internal(16, 64, in + (r * 4 + step) * 1024, 64);
        EACH(s) c[r][s] = _tile_dpbf16ps_internal(16, 64, 64, c[r][s], a, b[s]);
      }
    }
    EACH(r) EACH(s) _tile_stored_internal(16, 64, out + (r * 4 + s) * 1024, 64, c[r][s]);
  }
}
