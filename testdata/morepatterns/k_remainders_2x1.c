// A 2x1 block with K loops by 64, by 32 and by 4, as a peeled bf16 GEMM has them. All three run for every block.
// Expert plan: one config: two accumulators, and one A and one B register for each depth.
// ARGS: 12 0 232
#include <immintrin.h>

__attribute__((always_inline)) static inline void step(__tile1024i *c0, __tile1024i *c1, const char *a, const char *b, short depth) {
  __tile1024i x = {16, depth}, w = {depth / 4, 64};
  __tile_loadd(&w, b, 64);
  __tile_loadd(&x, a, 512), __tile_dpbf16ps(c0, x, w);
  __tile_loadd(&x, a + 8192, 512), __tile_dpbf16ps(c1, x, w);
}

void kernel(const char *in, char *out, int blocks, int n, int K) {
  for (long i = 0; i < blocks; i++) {
    const char *a = in + i * 16384, *b = in + (1 << 21);
    __tile1024i c0 = {16, 64}, c1 = {16, 64};
    __tile_zero(&c0), __tile_zero(&c1);
    long k = 0;
    for (; k + 64 <= K; k += 64) step(&c0, &c1, a + k, b + k * 16, 64);
    for (; k + 32 <= K; k += 32) step(&c0, &c1, a + k, b + k * 16, 32);
    for (; k < K; k += 4) step(&c0, &c1, a + k, b + k * 16, 4);
    __tile_stored(out + i * 2048, 64, c0), __tile_stored(out + i * 2048 + 1024, 64, c1);
  }
}
