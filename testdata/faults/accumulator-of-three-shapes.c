// An accumulator has 8 rows, then m, then 4. No m makes both copies needless.
// ARGS: 8 0 0
// ARGS: 4 0 0
#include <immintrin.h>

void kernel(const char *in, char *out, int m, int n, int k) {
  __tile1024i first = {8, 64}, second = {m, 64}, third = {4, 64}, a = {m, 64}, b = {16, 64};
  __tile_loadd(&first, in, 64);
  __tile_loadd(&a, in + 1024, 64), __tile_loadd(&b, in + 2048, 64);
  second.tile = first.tile;
  __tile_dpbssd(&second, a, b);
  third.tile = second.tile;
  __tile1024i short_a = {4, 64};
  __tile_loadd(&short_a, in + 3072, 64);
  __tile_dpbssd(&third, short_a, b);
  __tile_stored(out, 64, third);
}
