// A reduction that spreads its terms over three sums, which trade places on every step.
// ARGS: 4 31 0
// ARGS: 2 2 0
#include <immintrin.h>

void kernel(const char *in, char *out, int groups, int terms, int k) {
  for (int g = 0; g < groups; g++) {
    __tile1024i x = {16, 64}, y = {16, 64}, z = {16, 64}, a = {16, 64}, b = {16, 64};
    __tile_zero(&x), __tile_zero(&y), __tile_zero(&z);
    for (int t = 0; t < terms; t++) {
      __tile_loadd(&a, in + (g * terms + t) * 1024, 64), __tile_loadd(&b, in + (1 << 20) + t * 1024, 64);
      __tile_dpbf16ps(&x, a, b);
      _tile1024i done = x.tile;
      x.tile = y.tile, y.tile = z.tile, z.tile = done;
    }
    __tile_stored(out + g * 3072, 64, x), __tile_stored(out + g * 3072 + 1024, 64, y), __tile_stored(out + g * 3072 + 2048, 64, z);
  }
}
