// A 1x5 bf16 block whose K tail is hinted as unlikely. The tail runs for every block, or for none.
// ARGS: 10 0 208
// ARGS: 10 0 192
#include <immintrin.h>

__attribute__((always_inline)) static inline void step(__tile1024i c[5], const char *a, const char *b, short depth) {
  __tile1024i x = {16, depth}, w = {depth / 4, 64};
  __tile_loadd(&x, a, 512);
#pragma clang loop unroll(full)
  for (int t = 0; t < 5; t++) __tile_loadd(&w, b + t * 64, 320), __tile_dpbf16ps(&c[t], x, w);
}

void kernel(const char *in, char *out, int blocks, int n, int K) {
  const int whole = K & ~63, rest = K & 60;
  for (long i = 0; i < blocks; i++) {
    const char *a = in + i * 8192, *b = in + (1 << 21);
    __tile1024i c[5] = {{16, 64}, {16, 64}, {16, 64}, {16, 64}, {16, 64}};
    for (int t = 0; t < 5; t++) __tile_zero(&c[t]);
    for (long k = 0; k < whole; k += 64) step(c, a + k, b + k * 80, 64);
    if (__builtin_expect(rest != 0, 0)) step(c, a + whole, b + whole * 80, rest);
    for (int t = 0; t < 5; t++) __tile_stored(out + i * 5120 + t * 1024, 64, c[t]);
  }
}
