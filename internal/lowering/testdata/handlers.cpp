// Tiles that live into, within and out of exception handlers, cleanups and the edges that cannot be split.
#include <immintrin.h>
void risky(int);
struct Guard { ~Guard(); };
typedef int Vector __attribute__((vector_size(1024), aligned(64)));

void nested(const char *in, char *out, __tile1024i *kept, int m, int n) {
  __tile1024i c = {(unsigned short)m, 64}, a = {(unsigned short)m, 64}, b = {16, 64}, other = {(unsigned short)n, 64};
  try {
    Guard guard;
    risky(0);
    __tile_loadd(&c, in, 64);
    risky(1);
    c.tile = kept->tile;
    try {
      for (int i = 0; i < n; i++) {
        risky(i);
        __tile_loadd(&a, in + i * 64, 64), __tile_loadd(&b, in + 1024, 64);
        __tile_dpbssd(&c, a, b);
      }
    } catch (int) {
      other.tile = c.tile;
      __tile_stored(out, 64, other);
      c.tile = kept[1].tile;
      risky(2);
    }
  } catch (long) {
    kept->tile = c.tile + 1;
  } catch (...) {
    __tile_stored(out, 64, c);
    __tile_zero(&c);
    kept[2].tile = c.tile;
  }
  __tile_stored(out + 1024, 64, c);
}

void only_tiles(const char *in, char *out, __tile1024i *kept, int m) {
  __tile1024i c = {16, 64}, other = {(unsigned short)m, 64};
  __tile_zero(&c);
  try {
    risky(0);
    __tile_loadd(&c, in, 64);
    risky(1);
  } catch (...) {
    other.tile = c.tile;
    __tile_stored(out, 64, other);
    kept->tile = c.tile;
  }
}

void jumps(const char *in, char *out, __tile1024i *kept, const unsigned char *code) {
  static void *const steps[] = {&&fetch, &&copy, &&put, &&done};
  __tile1024i c = {16, 64};
  goto *steps[*code++];
fetch:
  __tile_loadd(&c, in, 64);
  goto *steps[*code++];
copy:
  c.tile = kept->tile;
  goto *steps[*code++];
put:
  __tile_stored(out, 64, c);
  goto *steps[*code++];
done:
  kept->tile = c.tile;
}

void assembly_jumps(const char *in, char *out, __tile1024i *kept) {
  __tile1024i c = {16, 64};
  asm goto("" :::: put);
  c.tile = kept->tile;
  asm goto("" :::: put);
  __tile_loadd(&c, in, 64);
put:
  __tile_stored(out, 64, c);
}

void next(const char *, char *, Vector *);
void tail(const char *in, char *out, Vector *sum) {
  __tile1024i c = {16, 64};
  __tile_loadd(&c, in, 64);
  *sum += c.tile;
  [[clang::musttail]] return next(in, out, sum);
}
