// A 3x1 block that runs its remainder first, by 8, and then the K loop by 64. Both run for every block.
// ARGS: 12 0 280
#include <immintrin.h>

__attribute__((always_inline)) static inline void step(__tile1024i c[3], const char *a, const char *b, short depth) {
  __tile1024i x0 = {16, depth}, x1 = {16, depth}, x2 = {16, depth}, w = {depth / 4, 64};
  __tile_loadd(&x0, a, 512), __tile_loadd(&x1, a + 8192, 512), __tile_loadd(&x2, a + 16384, 512), __tile_loadd(&w, b, 64);
  __tile_dpbusd(&c[0], x0, w), __tile_dpbusd(&c[1], x1, w), __tile_dpbusd(&c[2], x2, w);
}

void kernel(const char *in, char *out, int blocks, int n, int k) {
  for (long i = 0; i < blocks; i++) {
    const char *a = in + i * 24576, *b = in + (1 << 21);
    __tile1024i c[3] = {{16, 64}, {16, 64}, {16, 64}};
    for (int t = 0; t < 3; t++) __tile_loadd(&c[t], out + i * 3072 + t * 1024, 64);
    long p = 0;
    for (; p < k % 64; p += 8) step(c, a + p, b + p * 16, 8);
    for (; p < k; p += 64) step(c, a + p, b + p * 16, 64);
    for (int t = 0; t < 3; t++) __tile_stored(out + i * 3072 + t * 1024, 64, c[t]);
  }
}
