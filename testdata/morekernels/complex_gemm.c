// Complex GEMM as four real products, with the M tail taken by min() and a callback after each row of blocks.
// ARGS: 56 64 512
// ARGS: 16 16 64
// ARGS: 3 32 128
#include <immintrin.h>

void opaque(void);

void kernel(const char *in, char *out, int M, int N, int K) {
  const char *Are = in, *Aim = in + (1 << 19), *Bre = in + (2 << 19), *Bim = in + (3 << 19), *Bneg = in + (4 << 19);
  for (int i = 0; i < M; i += 16) {
    int rows = M - i < 16 ? M - i : 16;
    for (int j = 0; j < N; j += 16) {
      __tile1024i re = {rows, 64}, im = {rows, 64};
      __tile_zero(&re), __tile_zero(&im);
      for (int k = 0; k < K; k += 64) {
        __tile1024i ar = {rows, 64}, ai = {rows, 64}, br = {16, 64}, bi = {16, 64}, bn = {16, 64};
        int at = j * K + k * 16;
        __tile_loadd(&ar, Are + i * K + k, K), __tile_loadd(&ai, Aim + i * K + k, K);
        __tile_loadd(&br, Bre + at, 64), __tile_loadd(&bi, Bim + at, 64), __tile_loadd(&bn, Bneg + at, 64);
        __tile_dpfp16ps(&re, ar, br), __tile_dpfp16ps(&im, ar, bi);
        __tile_dpfp16ps(&re, ai, bn), __tile_dpfp16ps(&im, ai, br);
      }
      __tile_stored((float *)out + i * N + j, N * 4, re);
      __tile_stored((float *)(out + (1 << 20)) + i * N + j, N * 4, im);
    }
    opaque();
  }
}
