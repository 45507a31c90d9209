// A tile lives across a copy of unknown length, which is a call.
#include <immintrin.h>
#include <string.h>

void kernel(const char *in, char *out, long n) {
  __tile1024i t = {16, 64};
  __tile_loadd(&t, in, 64);
  memcpy(out, in, n);
  __tile_stored(out, 64, t);
}
