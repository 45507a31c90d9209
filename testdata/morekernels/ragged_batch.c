// Sequences of lengths read from memory, each cut into blocks of 16 tokens and a tail, against weights kept in tiles.
// ARGS: 12 127 0
// ARGS: 6 15 0
// ARGS: 0 1 0
#include <immintrin.h>

void kernel(const char *in, char *out, int sequences, int length_mask, int unused) {
  const unsigned char *lengths = (const unsigned char *)in + (3 << 20);
  __tile1024i w0 = {16, 64}, w1 = {16, 64};
  __tile_loadd(&w0, in + (1 << 20), 64), __tile_loadd(&w1, in + (1 << 20) + 1024, 64);
  for (int s = 0, token = 0; s < sequences; s++)
    for (int left = lengths[s] & length_mask; left > 0; left -= 16) {
      int rows = left < 16 ? left : 16;
      __tile1024i x = {rows, 64}, y = {rows, 64};
      __tile_zero(&y);
      __tile_loadd(&x, in + token * 128, 128), __tile_dpbssd(&y, x, w0);
      __tile_loadd(&x, in + token * 128 + 64, 128), __tile_dpbssd(&y, x, w1);
      __tile_stored(out + token * 64, 64, y);
      token += rows;
    }
}
