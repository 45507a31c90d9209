// A 2x2 bf16 block with a K loop by 64 bytes, and then one step of 32 if that is left.
// ARGS: 12 0 224
#include <immintrin.h>

__attribute__((always_inline)) static inline void step(__tile1024i c[4], const char *a, const char *b, short depth) {
  __tile1024i x0 = {16, depth}, x1 = {16, depth}, y0 = {depth / 4, 64}, y1 = {depth / 4, 64};
  __tile_loadd(&x0, a, 1024), __tile_loadd(&x1, a + 16384, 1024), __tile_loadd(&y0, b, 1024), __tile_loadd(&y1, b + 64, 1024);
  __tile_dpbf16ps(&c[0], x0, y0), __tile_dpbf16ps(&c[1], x0, y1), __tile_dpbf16ps(&c[3], x1, y1), __tile_dpbf16ps(&c[2], x1, y0);
}

void kernel(const char *in, char *out, int blocks, int n, int k) {
  for (long i = 0; i < blocks; i++) {
    const char *a = in + i * 32768, *b = in + (1 << 21);
    __tile1024i c[4] = {{16, 64}, {16, 64}, {16, 64}, {16, 64}};
    for (int t = 0; t < 4; t++) __tile_zero(&c[t]);
    long p = 0;
    for (; p + 64 <= k; p += 64) step(c, a + p, b + p, 64);
    if (k & 32) step(c, a + p, b + p, 32);
    for (int t = 0; t < 4; t++) __tile_stored(out + i * 4096 + t * 1024, 64, c[t]);
  }
}
