// A two-tap filter over blocks: each input is used on two steps, and each step stores its own result.
// ARGS: 48 2 16
// ARGS: 5 1 7
#include <immintrin.h>

void kernel(const char *in, char *out, int steps, int channels, int rows) {
  for (int ch = 0; ch < channels; ch++) {
    const char *X = in + ch * 65536, *W = in + (2 << 20) + ch * 2048;
    __tile1024i w0 = {16, 64}, w1 = {16, 64}, old = {rows, 64};
    __tile_loadd(&w0, W, 64), __tile_loadd(&w1, W + 1024, 64), __tile_zero(&old);
    for (int t = 0; t < steps; t++) {
      __tile1024i now = {rows, 64}, y = {rows, 64};
      __tile_loadd(&now, X + t * 1024, 64), __tile_zero(&y);
      __tile_dpbssd(&y, old, w0), __tile_dpbssd(&y, now, w1);
      __tile_stored(out + (ch * steps + t) * 1024, 64, y);
      old.tile = now.tile;
    }
  }
}
