// Three row blocks against one column block, with all loads written at the top of the K loop.
// ARGS: 96 48 768
// ARGS: 48 16 64
#include <immintrin.h>

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 48)
    for (int j = 0; j < N; j += 16) {
      __tile1024i c0 = {16, 64}, c1 = {16, 64}, c2 = {16, 64};
      __tile_zero(&c0), __tile_zero(&c1), __tile_zero(&c2);
      for (int k = 0; k < K; k += 64) {
        __tile1024i a0 = {16, 64}, a1 = {16, 64}, a2 = {16, 64}, b = {16, 64};
        __tile_loadd(&b, in + (1 << 20) + j * K + k * 16, 64);
        __tile_loadd(&a2, in + (i + 32) * K + k, K), __tile_loadd(&a1, in + (i + 16) * K + k, K), __tile_loadd(&a0, in + i * K + k, K);
        __tile_dpbusd(&c0, a0, b), __tile_dpbusd(&c1, a1, b), __tile_dpbusd(&c2, a2, b);
      }
      int *c = (int *)out + i * N + j;
      __tile_stored(c, N * 4, c0), __tile_stored(c + 16 * N, N * 4, c1), __tile_stored(c + 32 * N, N * 4, c2);
    }
}
