// A dense layer with a low-rank update of run-time rank: x*W + (x*down)*up, with the narrow product going through a buffer.
// ARGS: 64 8 512
// ARGS: 32 16 256
// ARGS: 16 0 128
#include <immintrin.h>

void kernel(const char *in, char *out, int M, int rank, int K) {
  const char *X = in, *W = in + (1 << 20), *down = in + (2 << 20), *up = in + (3 << 20);
  _Alignas(64) char projected[1024];
  for (int i = 0; i < M; i += 16) {
    if (rank) {
      __tile1024i p = {16, rank * 4};
      __tile_zero(&p);
      for (int k = 0; k < K; k += 64) {
        __tile1024i x = {16, 64}, d = {16, rank * 4};
        __tile_loadd(&x, X + i * K + k, K), __tile_loadd(&d, down + k * rank, rank * 4);
        __tile_dpbf16ps(&p, x, d);
      }
      __tile_stored(projected, 64, p);
    }
    for (int j = 0; j < 4; j++) {
      __tile1024i y = {16, 64};
      __tile_zero(&y);
      for (int k = 0; k < K; k += 64) {
        __tile1024i x = {16, 64}, w = {16, 64};
        __tile_loadd(&x, X + i * K + k, K), __tile_loadd(&w, W + j * K * 16 + k * 16, 64);
        __tile_dpbf16ps(&y, x, w);
      }
      if (rank) {
        __tile1024i p = {16, rank * 4}, u = {rank, 64};
        __tile_loadd(&p, projected, 64), __tile_loadd(&u, up + j * 1024, 64);
        __tile_dpbf16ps(&y, p, u);
      }
      __tile_stored(out + i * 256 + j * 64, 256, y);
    }
  }
}
