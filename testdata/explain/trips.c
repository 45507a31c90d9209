// A loop of TRIPS trips, which compilers unroll at some levels.
#include <immintrin.h>

void kernel(const char *in, char *out, int n) {
  __tile1024i c = {16, 64}, a = {16, 64}, b = {16, 64};
  __tile_zero(&c);
  for (int k = 0; k < TRIPS; k++) {
    __tile_loadd(&a, in + k * 64, 64);
    __tile_loadd(&b, in + k * 64 + 1024, 64);
    __tile_dpbssd(&c, a, b);
#ifdef BREAK
    if (in[k] == 0) break;
#endif
  }
  __tile_stored(out, 64, c);
}
