// A threaded interpreter with an accumulator live across computed gotos, whose edges can hold no code.
// ARGS: 40 0 0
// ARGS: 7 0 0
#include <immintrin.h>

void kernel(const char *in, char *out, int steps, int n, int k) {
  static const void *const handlers[] = {&&multiply, &&store, &&clear, &&multiply};
  const unsigned char *pc = (const unsigned char *)in + (3 << 20);
  _tile1024i sum = _tile_loadd_internal(16, 64, in, 64), weights = _tile_loadd_internal(16, 64, in + 1024, 64);
#define NEXT if (steps-- == 0) goto done; goto *handlers[*pc++ & 3]
  NEXT;
multiply:
  sum = _tile_dpbssd_internal(16, 64, 64, sum, _tile_loadd_internal(16, 64, in + steps * 1024, 64), weights);
  NEXT;
store:
  _tile_stored_internal(16, 64, out + (steps + 1) * 1024, 64, sum);
  NEXT;
clear:
  sum = _tile_loadd_internal(16, 64, in + 4096, 64);
  NEXT;
done:
  _tile_stored_internal(16, 64, out, 64, sum);
}
