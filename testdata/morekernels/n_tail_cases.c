// Whole column blocks, then a switch over the columns that are left: two widths have cases, and a default takes any.
// ARGS: 64 40 128
// ARGS: 64 37 128
// ARGS: 32 20 192
#include <immintrin.h>

__attribute__((always_inline)) static inline void block(short cols, const char *a, const char *b, int *c, int N, int K) {
  __tile1024i sum = {16, cols * 4}, x = {16, 64}, w = {16, cols * 4};
  __tile_zero(&sum);
  for (int k = 0; k < K; k += 64) __tile_loadd(&x, a + k, K), __tile_loadd(&w, b + k * N, N * 4), __tile_dpbssd(&sum, x, w);
  __tile_stored(c, N * 4, sum);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 16) {
    const char *a = in + i * K, *b = in + (1 << 20);
    int *c = (int *)out + i * N, j = N / 16 * 16;
    for (int p = 0; p < j; p += 16) block(16, a, b + p * 4, c + p, N, K);
    switch (N & 15) {
    case 0: break;
    case 4: block(4, a, b + j * 4, c + j, N, K); break;
    case 8: block(8, a, b + j * 4, c + j, N, K); break;
    case 12: block(12, a, b + j * 4, c + j, N, K); break;
    default: block(N & 15, a, b + j * 4, c + j, N, K);
    }
  }
}
