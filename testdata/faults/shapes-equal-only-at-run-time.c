// Each tile is copied to a variable whose shape is read from elsewhere. The shapes are equal unless k is 1.
// ARGS: 16 64 0
// ARGS: 8 32 0
// ARGS: 8 32 1
#include <immintrin.h>

void kernel(const char *in, char *out, int m, int n, int k) {
  volatile short rows = k ? m / 2 : m, colsb = n;
  short r = rows, c = colsb;
  for (int block = 0; block < 8; block++) {
    __tile1024i first = {m, n}, sum = {r, c}, a = {r, 64}, loaded = {m, 64}, b = {16, c};
    __tile_loadd(&first, in + block * 1024, 64);
    sum.tile = first.tile;
    for (int i = 0; i < 32 + k; i++) {
      __tile_loadd(&loaded, in + i * 1024, 64);
      a.tile = loaded.tile;
      __tile_loadd(&b, in + 65536 + i * 1024, 64);
      __tile_dpbssd(&sum, a, b);
    }
    __tile_stored(out + block * 1024, 64, sum);
  }
}
