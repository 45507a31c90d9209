// Each function keeps a tile in memory for another reason.
#include <immintrin.h>

__tile1024i total = {16, 64};
void inspect(__tile1024i *);

void global(const char *in) {
  __tile1024i a = {16, 64}, b = {16, 64};
  __tile_loadd(&a, in, 64), __tile_loadd(&b, in + 1024, 64);
  __tile_dpbssd(&total, a, b);
}

void escapes(const char *in) {
  __tile1024i t = {16, 64};
  __tile_loadd(&t, in, 64);
  inspect(&t);
}

void as_vector(const char *in, char *out) {
  __tile1024i t = {16, 64};
  __tile_loadd(&t, in, 64);
  t.tile += t.tile;
  __tile_stored(out, 64, t);
}

void reshaped(const char *in, char *out) {
  __tile1024i wide = {16, 64}, narrow = {16, 32};
  __tile_loadd(&wide, in, 64);
  narrow.tile = wide.tile;
  __tile_stored(out, 64, narrow);
}
