// A three-tap convolution over blocks: the window of inputs slides, so three tiles change roles on every step.
// ARGS: 40 3 16
// ARGS: 7 1 9
// ARGS: 0 1 16
#include <immintrin.h>

void kernel(const char *in, char *out, int steps, int channels, int rows) {
  for (int ch = 0; ch < channels; ch++) {
    const char *X = in + ch * 65536, *W = in + (2 << 20) + ch * 3072;
    __tile1024i w0 = {16, 64}, w1 = {16, 64}, w2 = {16, 64}, older = {rows, 64}, old = {rows, 64};
    __tile_loadd(&w0, W, 64), __tile_loadd(&w1, W + 1024, 64), __tile_loadd(&w2, W + 2048, 64);
    __tile_zero(&older), __tile_zero(&old);
#pragma clang loop unroll(disable)
    for (int t = 0; t < steps; t++) {
      __tile1024i now = {rows, 64}, y = {rows, 64};
      __tile_loadd(&now, X + t * 1024, 64);
      __tile_zero(&y);
      __tile_dpbssd(&y, older, w0), __tile_dpbssd(&y, old, w1), __tile_dpbssd(&y, now, w2);
      __tile_stored(out + (ch * steps + t) * 1024, 64, y);
      older.tile = old.tile, old.tile = now.tile;
    }
  }
}
