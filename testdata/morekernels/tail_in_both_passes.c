// Two passes over a matrix, each of which computes the width of its last column block for itself.
// ARGS: 48 41 128
// ARGS: 32 32 128
#include <immintrin.h>

__attribute__((always_inline)) static inline void block(short cols, const char *a, const char *b, int *c, int N, int K) {
  __tile1024i sum = {16, cols * 4}, x = {16, 64}, w = {16, cols * 4};
  __tile_loadd(&sum, c, N * 4);
  for (int k = 0; k < K; k += 64) __tile_loadd(&x, a + k, K), __tile_loadd(&w, b + k * N, N * 4), __tile_dpbssd(&sum, x, w);
  __tile_stored(c, N * 4, sum);
}

__attribute__((always_inline)) static inline void row(const char *a, const char *b, int *c, int N, int K) {
  const int whole = N & ~15;
  for (int j = 0; j < whole; j += 16) block(16, a, b + j * 4, c + j, N, K);
  if (N & 15) block(N & 15, a, b + whole * 4, c + whole, N, K);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 16)
    if (in[i] & 1) row(in + i * K, in + (1 << 20), (int *)out + i * N, N, K);
  for (int i = 0; i < M; i += 16)
    if (in[i] & 2) row(in + (2 << 20) + i * K, in + (3 << 20), (int *)out + i * N, N, K);
}
