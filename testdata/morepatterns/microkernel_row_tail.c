// An out-of-line microkernel that takes its number of rows. The last block of rows is short.
// Expert plan: the driver loads a config only when the number of rows changes, and releases once.
// ARGS: 72 128 128
// ARGS: 32 256 64
#include <immintrin.h>

__attribute__((noinline)) static void micro(const char *a, const char *b, int *c, short rows, long ldc, int K) {
  __tile1024i c0 = {rows, 64}, c1 = {rows, 64}, x = {rows, 64}, w = {16, 64};
  __tile_zero(&c0), __tile_zero(&c1);
  for (int k = 0; k < K; k += 64) {
    __tile_loadd(&x, a + k, K);
    __tile_loadd(&w, b + k * 32, 64), __tile_dpbusd(&c0, x, w);
    __tile_loadd(&w, b + k * 32 + 1024, 64), __tile_dpbusd(&c1, x, w);
  }
  __tile_stored(c, ldc * 4, c0), __tile_stored(c + 16, ldc * 4, c1);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 16)
    for (int j = 0; j < N; j += 32)
      micro(in + i * K, in + (1 << 20) + j * K, (int *)out + i * N + j, M - i < 16 ? M - i : 16, N, K);
}
