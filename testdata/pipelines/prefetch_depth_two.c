// A 1x2 product whose A tile is fetched two steps ahead, so that three tiles change roles on every step.
// ARGS: 32 64 1280
// ARGS: 16 32 128
#include <immintrin.h>

void kernel(const char *in, char *out, int M, int N, int K) {
  for (int i = 0; i < M; i += 16)
    for (int j = 0; j < N; j += 32) {
      const char *A = in + i * K, *B = in + (1 << 20) + j * K;
      __tile1024i c0 = {16, 64}, c1 = {16, 64}, now = {16, 64}, soon = {16, 64};
      __tile_zero(&c0), __tile_zero(&c1);
      __tile_loadd(&now, A, K), __tile_loadd(&soon, A + 64, K);
      for (int k = 0; k < K; k += 64) {
        __tile1024i later = {16, 64}, b = {16, 64};
        __tile_loadd(&later, A + k + 128, K);
        __tile_loadd(&b, B + k * 32, 128), __tile_dpbssd(&c0, now, b);
        __tile_loadd(&b, B + k * 32 + 64, 128), __tile_dpbssd(&c1, now, b);
        now.tile = soon.tile, soon.tile = later.tile;
      }
      __tile_stored((int *)out + i * N + j, N * 4, c0), __tile_stored((int *)out + i * N + j + 16, N * 4, c1);
    }
}
