// Decode-style GEMM: one row block against four column blocks at a time, then the leftover columns one block at a time.
// ARGS: 16 200 512
// ARGS: 5 64 256
// ARGS: 1 12 64
#include <immintrin.h>

void kernel(const char *in, char *out, int M, int N, int K) {
  const char *A = in, *B = in + (1 << 20);
  int *C = (int *)out, j = 0;
  for (; j + 64 <= N; j += 64) {
    __tile1024i c0 = {M, 64}, c1 = {M, 64}, c2 = {M, 64}, c3 = {M, 64};
    __tile_zero(&c0), __tile_zero(&c1), __tile_zero(&c2), __tile_zero(&c3);
    for (int k = 0; k < K; k += 64) {
      __tile1024i a = {M, 64}, b = {16, 64};
      const char *panel = B + k * N + j * 4;
      __tile_loadd(&a, A + k, K);
      __tile_loadd(&b, panel, N * 4), __tile_dpbusd(&c0, a, b);
      __tile_loadd(&b, panel + 64, N * 4), __tile_dpbusd(&c1, a, b);
      __tile_loadd(&b, panel + 128, N * 4), __tile_dpbusd(&c2, a, b);
      __tile_loadd(&b, panel + 192, N * 4), __tile_dpbusd(&c3, a, b);
    }
    __tile_stored(C + j, N * 4, c0), __tile_stored(C + j + 16, N * 4, c1);
    __tile_stored(C + j + 32, N * 4, c2), __tile_stored(C + j + 48, N * 4, c3);
  }
  for (; j < N; j += 16) {
    int colsb = (N - j < 16 ? N - j : 16) * 4;
    __tile1024i c = {M, colsb};
    __tile_zero(&c);
    for (int k = 0; k < K; k += 64) {
      __tile1024i a = {M, 64}, b = {16, colsb};
      __tile_loadd(&a, A + k, K);
      __tile_loadd(&b, B + k * N + j * 4, N * 4);
      __tile_dpbusd(&c, a, b);
    }
    __tile_stored(C + j, N * 4, c);
  }
}
