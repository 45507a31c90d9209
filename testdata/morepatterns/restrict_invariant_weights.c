// A pointwise convolution of 128 channels to 32, written plainly: the four tiles of weights are loaded for every 16 pixels.
// Expert plan: the output cannot alias the weights, so load those once, before the loop.
// ARGS: 512 0 0
// ARGS: 64 0 0
// ARGS: 0 0 0
#include <immintrin.h>

__attribute__((noinline)) static void pointwise(const char *restrict X, const char *restrict W, int *restrict Y, int pixels) {
  for (long p = 0; p < pixels; p += 16) {
    __tile1024i y0 = {16, 64}, y1 = {16, 64}, x = {16, 64}, w = {16, 64};
    __tile_zero(&y0), __tile_zero(&y1);
    for (int k = 0; k < 2; k++) {
      __tile_loadd(&x, X + p * 128 + k * 64, 128);
      __tile_loadd(&w, W + k * 2048, 64), __tile_dpbusd(&y0, x, w);
      __tile_loadd(&w, W + k * 2048 + 1024, 64), __tile_dpbusd(&y1, x, w);
    }
    __tile_stored(Y + p * 32, 128, y0), __tile_stored(Y + p * 32 + 16, 128, y1);
  }
}

void kernel(const char *in, char *out, int pixels, int n, int k) { pointwise(in, in + (1 << 20), (int *)out, pixels); }
