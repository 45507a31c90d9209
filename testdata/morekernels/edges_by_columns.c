// A bf16 GEMM that runs down the columns, with separate code for the bottom edge, the right edge and the corner.
// ARGS: 41 39 96
// ARGS: 7 50 64
// ARGS: 32 32 64
#include <immintrin.h>

__attribute__((always_inline)) static inline void block(short rows, short cols, const char *a, const char *b, float *c, int N, int K) {
  __tile1024i sum = {rows, cols * 4}, x = {rows, 64}, w = {16, cols * 4};
  __tile_loadd(&sum, c, N * 4);
  for (int k = 0; k < K; k += 32) __tile_loadd(&x, a + k * 2, K * 2), __tile_loadd(&w, b + k * N * 2, N * 4), __tile_dpbf16ps(&sum, x, w);
  __tile_stored(c, N * 4, sum);
}

__attribute__((always_inline)) static inline void column(short cols, const char *a, const char *b, float *c, int M, int N, int K) {
  int i = 0;
  for (; i < (M & ~15); i += 16) block(16, cols, a + i * K * 2, b, c + i * N, N, K);
  if (M & 15) block(M & 15, cols, a + i * K * 2, b, c + i * N, N, K);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  int j = 0;
  for (; j < (N & ~15); j += 16) column(16, in, in + (1 << 20) + j * 4, (float *)out + j, M, N, K);
  if (N & 15) column(N & 15, in, in + (1 << 20) + j * 4, (float *)out + j, M, N, K);
}
