// A gated layer: both halves start from one bias tile that is loaded once, and the K remainder follows the main loop.
// ARGS: 96 32 480
// ARGS: 32 16 256
// ARGS: 16 16 20
#include <immintrin.h>

void kernel(const char *in, char *out, int M, int N, int K) {
  const char *X = in, *G = in + (1 << 20), *U = in + (2 << 20);
  int whole = K & ~63, rest = K & 63;
  for (int j = 0; j < N; j += 16) {
    __tile1024i bias = {16, 64};
    __tile_loadd(&bias, in + (3 << 20) + j * 4, 0);
    for (int i = 0; i < M; i += 16) {
      __tile1024i gate = bias, up = bias;
      for (int k = 0; k < whole; k += 64) {
        __tile1024i x = {16, 64}, w = {16, 64};
        __tile_loadd(&x, X + i * K + k, K);
        __tile_loadd(&w, G + j * K + k * 16, 64), __tile_dpbusd(&gate, x, w);
        __tile_loadd(&w, U + j * K + k * 16, 64), __tile_dpbusd(&up, x, w);
      }
      if (rest) {
        __tile1024i x = {16, rest}, w = {rest / 4, 64};
        __tile_loadd(&x, X + i * K + whole, K);
        __tile_loadd(&w, G + j * K + whole * 16, 64), __tile_dpbusd(&gate, x, w);
        __tile_loadd(&w, U + j * K + whole * 16, 64), __tile_dpbusd(&up, x, w);
      }
      __tile_stored((int *)out + i * N + j, N * 4, gate);
      __tile_stored((int *)(out + (1 << 20)) + i * N + j, N * 4, up);
    }
  }
}
