// A microkernel two calls below the driver, as in a BLIS-style library: driver, panel, row of blocks, microkernel.
// Expert plan: the driver configures once and releases once; the layers and the microkernel do neither.
// ARGS: 64 128 128
// ARGS: 32 64 256
// ARGS: 0 64 64
#include <immintrin.h>

__attribute__((noinline)) static void micro(const char *a, const char *b, int *c, long ldc, int K) {
  __tile1024i c0 = {16, 64}, c1 = {16, 64}, x = {16, 64}, w = {16, 64};
  __tile_zero(&c0), __tile_zero(&c1);
  for (int k = 0; k < K; k += 64) {
    __tile_loadd(&x, a + k, K);
    __tile_loadd(&w, b + k * 32, 64), __tile_dpbssd(&c0, x, w);
    __tile_loadd(&w, b + k * 32 + 1024, 64), __tile_dpbssd(&c1, x, w);
  }
  __tile_stored(c, ldc * 4, c0), __tile_stored(c + 16, ldc * 4, c1);
}

__attribute__((noinline)) static void relu(int *c, long ldc) {
  for (int r = 0; r < 16; r++)
    for (int x = 0; x < 32; x++) c[r * ldc + x] = c[r * ldc + x] < 0 ? 0 : c[r * ldc + x];
}

__attribute__((noinline)) static void row_of_blocks(const char *a, const char *b, int *c, int N, int K) {
  for (int j = 0; j < N; j += 32) micro(a, b + j * K, c + j, N, K), relu(c + j, N);
}

__attribute__((noinline)) static void panel(const char *a, const char *b, int *c, int N, int K) {
  for (int i = 0; i < 32; i += 16) row_of_blocks(a + i * K, b, c + i * N, N, K);
}

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 32) panel(in + i * K, in + (1 << 20), (int *)out + i * N, N, K);
}
