// A 3x2 block that writes the sums of the activations' rows between dot products. Its restrict parameters are inlined away.
// Expert plan: pin six accumulators, and load each A tile again for the second column, since the sums cannot alias A.
// ARGS: 48 64 512
// ARGS: 96 32 256
#include <immintrin.h>

static inline void gemm(const char *restrict A, const char *restrict W, int *restrict C, int *restrict sums, int M, int N, int K) {
  for (int i = 0; i < M; i += 48)
    for (int j = 0; j < N; j += 32) {
      __tile1024i c[6] = {{16, 64}, {16, 64}, {16, 64}, {16, 64}, {16, 64}, {16, 64}};
#pragma unroll
      for (int t = 0; t < 6; t++) __tile_zero(&c[t]);
      for (int k = 0; k < K; k += 64) {
        __tile1024i a[3] = {{16, 64}, {16, 64}, {16, 64}}, b = {16, 64};
        __tile_loadd(&b, W + j * K + k * 32, 64);
#pragma unroll
        for (int t = 0; t < 3; t++) __tile_loadd(&a[t], A + (i + t * 16) * K + k, K), __tile_dpbssd(&c[t], a[t], b);
        for (int r = 0; r < 8; r++) sums[i + r] += A[(i + r) * K + k];
        __tile_loadd(&b, W + j * K + k * 32 + 1024, 64);
#pragma unroll
        for (int t = 0; t < 3; t++) __tile_dpbssd(&c[3 + t], a[t], b);
      }
#pragma unroll
      for (int t = 0; t < 6; t++) __tile_stored(C + (i + t % 3 * 16) * N + j + t / 3 * 16, N * 4, c[t]);
    }
}

void kernel(const char *in, char *out, int M, int N, int K) { gemm(in, in + (1 << 20), (int *)out, (int *)(out + (2 << 20)), M, N, K); }
