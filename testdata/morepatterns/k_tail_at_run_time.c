// A 1x2 block with a K loop by 64, and then one step of whatever depth is left. Both run for every block.
// Expert plan: one config, with an A and a B register for each of the two depths.
// ARGS: 32 128 200
// ARGS: 16 256 96
#include <immintrin.h>

__attribute__((always_inline)) static inline void step(__tile1024i *c0, __tile1024i *c1, const char *a, const char *b, long lda, short depth) {
  __tile1024i x = {16, depth}, w = {depth / 4, 64};
  __tile_loadd(&x, a, lda);
  __tile_loadd(&w, b, 128), __tile_dpbssd(c0, x, w);
  __tile_loadd(&w, b + 64, 128), __tile_dpbssd(c1, x, w);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 16)
    for (int j = 0; j < N; j += 32) {
      const char *a = in + i * K, *b = in + (1 << 20) + j * K;
      __tile1024i c0 = {16, 64}, c1 = {16, 64};
      __tile_zero(&c0), __tile_zero(&c1);
      int k = 0;
      for (; k + 64 <= K; k += 64) step(&c0, &c1, a + k, b + k * 32, K, 64);
      if (k < K) step(&c0, &c1, a + k, b + k * 32, K, K - k);
      __tile_stored((int *)out + i * N + j, N * 4, c0), __tile_stored((int *)out + i * N + j + 16, N * 4, c1);
    }
}
