// For each layer, a whole-tile product for the prompt, then one for the batch: sizes 1 and 4 are specialised.
// ARGS: 6 1 128
// ARGS: 6 4 128
// ARGS: 6 7 128
#include <immintrin.h>

__attribute__((always_inline)) static inline void product(short rows, const char *a, const char *b, char *c, int K) {
  __tile1024i c0 = {rows, 64}, c1 = {rows, 64}, x = {rows, 64}, w = {16, 64};
  __tile_zero(&c0), __tile_zero(&c1);
  for (int k = 0; k < K; k += 64) {
    __tile_loadd(&x, a + k, K);
    __tile_loadd(&w, b + k * 32, 128), __tile_dpbusd(&c0, x, w);
    __tile_loadd(&w, b + k * 32 + 64, 128), __tile_dpbusd(&c1, x, w);
  }
  __tile_stored(c, 128, c0), __tile_stored(c + 64, 128, c1);
}

void kernel(const char *in, char *out, int layers, int batch, int K) {
  for (long l = 0; l < layers; l++) {
    const char *a = in + l * 8192, *b = in + (1 << 20) + l * 32 * K;
    product(16, a, b, out + l * 4096, K);
    if (batch == 1) product(1, a + 4096, b, out + l * 4096 + 2048, K);
    else if (batch == 4) product(4, a + 4096, b, out + l * 4096 + 2048, K);
    else product(batch, a + 4096, b, out + l * 4096 + 2048, K);
  }
}
