// Block-sparse weights: a bitmap says which blocks exist, and a rare one must be decompressed by a call first.
// ARGS: 64 96 2048
// ARGS: 32 16 128
#include <immintrin.h>

void opaque(void);

void kernel(const char *in, char *out, int M, int N, int K) {
  const unsigned char *state = (const unsigned char *)in + (3 << 20);
  const char *A = in, *B = in + (1 << 20);
  for (int i = 0; i < M; i += 32)
    for (int j = 0; j < N; j += 16) {
      __tile1024i top = {16, 64}, bottom = {16, 64};
      __tile_zero(&top), __tile_zero(&bottom);
      for (int k = 0; k < K; k += 64) {
        unsigned char block = state[j / 16 * (K / 64) + k / 64];
        if (block >= 150) continue;
        if (__builtin_expect(block < 3, 0)) opaque();
        __tile1024i a = {16, 64}, b = {16, 64};
        __tile_loadd(&b, B + j * K + k * 16, 64);
        __tile_loadd(&a, A + i * K + k, K), __tile_dpbsud(&top, a, b);
        __tile_loadd(&a, A + (i + 16) * K + k, K), __tile_dpbsud(&bottom, a, b);
      }
      __tile_stored((int *)out + i * N + j, N * 4, top);
      __tile_stored((int *)out + (i + 16) * N + j, N * 4, bottom);
    }
}
