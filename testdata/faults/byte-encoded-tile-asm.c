// Older code spells AMX instructions as bytes, for old assemblers. It is inlined between uses of a virtual tile.
// The leading 0x0f, 0x0b is a ud2, which hands the instruction to the emulator on any CPU.
// ARGS: 0 0 0
#include <immintrin.h>

static inline void legacy_done(void) { __asm__ volatile(".byte 0x0f, 0x0b, 0xc4, 0xe2, 0x78, 0x49, 0xc0" ::: "memory"); }

void kernel(const char *in, char *out, int m, int n, int k) {
  __tile1024i t = {16, 64};
  __tile_loadd(&t, in, 64);
  __tile_stored(out, 64, t);
  legacy_done();
  __tile_loadd(&t, in + 1024, 64);
  __tile_stored(out + 1024, 64, t);
}
