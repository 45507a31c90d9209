// A call on most trips of a loop wipes the config.
#include <immintrin.h>

void opaque(void);

void kernel(const char *in, char *out, int n) {
  for (int i = 0; i < n; i++) {
    if (__builtin_expect_with_probability(in[i], 1, 0.9)) opaque();
    __tile1024i t = {16, 64};
    __tile_loadd(&t, in + i * 1024, 64);
    __tile_stored(out + i * 1024, 64, t);
  }
}
