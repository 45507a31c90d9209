// Many independent products of single tiles, each added to what is in memory.
// ARGS: 150 0 0
// ARGS: 1 0 0
#include <immintrin.h>

void kernel(const char *in, char *out, int count, int n, int k) {
  for (int e = 0; e < count; e++) {
    __tile1024i c = {16, 64}, a = {16, 64}, b = {16, 64};
    __tile_loadd(&a, in + e * 2048, 64), __tile_loadd(&b, in + e * 2048 + 1024, 64);
    __tile_loadd(&c, out + e * 1024, 64);
    __tile_dpbuud(&c, a, b);
    __tile_stored(out + e * 1024, 64, c);
  }
}
