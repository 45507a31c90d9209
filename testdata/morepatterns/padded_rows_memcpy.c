// A GEMM whose depth is no multiple of 64: each A tile is packed into a zero-padded buffer with memcpy and memset.
// Expert plan: the C library leaves the tile unit alone: one config, and both accumulators stay in their registers.
// ARGS: 32 64 200
// ARGS: 16 32 456
#include <immintrin.h>
#include <string.h>

void kernel(const char *in, char *out, int M, int N, int K) {
  _Alignas(64) char packed[16][64];
  for (int i = 0; i < M; i += 16)
    for (int j = 0; j < N; j += 32) {
      __tile1024i c0 = {16, 64}, c1 = {16, 64}, a = {16, 64}, b0 = {16, 64}, b1 = {16, 64};
      __tile_zero(&c0), __tile_zero(&c1);
      for (int k = 0; k < K; k += 64) {
        const char *w = in + (1 << 20) + j * 1024 + k * 32;
        size_t depth = K - k < 64 ? K - k : 64;
        __tile_loadd(&b0, w, 64), __tile_loadd(&b1, w + 1024, 64);
        for (int r = 0; r < 16; r++) memcpy(packed[r], in + (i + r) * K + k, depth), memset(packed[r] + depth, 0, 64 - depth);
        __tile_loadd(&a, packed, 64);
        __tile_dpbssd(&c0, a, b0), __tile_dpbssd(&c1, a, b1);
      }
      __tile_stored((int *)out + i * N + j, N * 4, c0), __tile_stored((int *)out + i * N + j + 16, N * 4, c1);
    }
}
