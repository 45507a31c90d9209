// A 2x2 int8 block that rarely, by its hint, adds a low-rank correction of depth 8 while the accumulators are live.
// ARGS: 8 1 256
// ARGS: 8 0 256
#include <immintrin.h>

void kernel(const char *in, char *out, int blocks, int corrected, int K) {
  for (long i = 0; i < blocks; i++) {
    const char *a = in + i * 32768, *b = in + (1 << 21), *low = in + (3 << 20) + i * 1024;
    __tile1024i c[4] = {{16, 64}, {16, 64}, {16, 64}, {16, 64}};
    for (int t = 0; t < 4; t++) __tile_zero(&c[t]);
    for (long k = 0; k < K; k += 64) {
      __tile1024i x0 = {16, 64}, x1 = {16, 64}, y0 = {16, 64}, y1 = {16, 64};
      __tile_loadd(&x0, a + k, 1024), __tile_loadd(&y0, b + k * 32, 128), __tile_dpbssd(&c[0], x0, y0);
      __tile_loadd(&y1, b + k * 32 + 64, 128), __tile_dpbssd(&c[1], x0, y1);
      __tile_loadd(&x1, a + k + 16384, 1024), __tile_dpbssd(&c[2], x1, y0), __tile_dpbssd(&c[3], x1, y1);
    }
    if (__builtin_expect(corrected, 0))
      for (int t = 0; t < 4; t++) {
        __tile1024i u = {16, 8}, v = {2, 64};
        __tile_loadd(&u, low + t / 2 * 128, 8), __tile_loadd(&v, low + 512 + t % 2 * 128, 64);
        __tile_dpbssd(&c[t], u, v);
      }
    for (int t = 0; t < 4; t++) __tile_stored(out + i * 4096 + t * 1024, 64, c[t]);
  }
}
