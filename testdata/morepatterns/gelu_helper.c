// A dense layer with fused GELU: the activations stay on tiles while a helper, which calls tanhf, finishes each block.
// Expert plan: the helper and libm leave the tile unit alone: one config, and three A tiles kept across the calls.
// ARGS: 32 256 0
// ARGS: 16 128 0
#include <immintrin.h>
#include <math.h>

__attribute__((noinline)) static void gelu(float *to, long stride, const int *from) {
  for (int r = 0; r < 16; r++)
    for (int c = 0; c < 16; c++) {
      float x = from[r * 16 + c] * 0x1p-16f;
      to[r * stride + c] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
    }
}

void kernel(const char *in, char *out, int M, int N, int unused) {
  _Alignas(64) int sums[256];
  for (int i = 0; i < M; i += 16) {
    __tile1024i a0 = {16, 64}, a1 = {16, 64}, a2 = {16, 64};
    __tile_loadd(&a0, in + i * 192, 192), __tile_loadd(&a1, in + i * 192 + 64, 192), __tile_loadd(&a2, in + i * 192 + 128, 192);
    for (int j = 0; j < N; j += 16) {
      const char *w = in + (1 << 20) + j * 192;
      __tile1024i c = {16, 64}, b = {16, 64};
      __tile_zero(&c);
      __tile_loadd(&b, w, 64), __tile_dpbssd(&c, a0, b);
      __tile_loadd(&b, w + 1024, 64), __tile_dpbssd(&c, a1, b);
      __tile_loadd(&b, w + 2048, 64), __tile_dpbssd(&c, a2, b);
      __tile_stored(sums, 64, c);
      gelu((float *)out + i * N + j, N, sums);
    }
  }
}
