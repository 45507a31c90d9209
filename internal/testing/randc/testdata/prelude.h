// BUFFER: 131072
#ifdef __cplusplus
#define EXTERN extern "C"
#else
#define EXTERN extern
#endif

#ifndef REFERENCE
// The rest of immintrin.h would take longer to compile than the programs do.
#define __IMMINTRIN_H
#include <amxintrin.h>
#else
typedef int _tile1024i __attribute__((vector_size(1024), aligned(64)));
typedef struct { const unsigned short row, col; _tile1024i tile; } __tile1024i;
EXTERN void *ref_new(void), *ref_tilezero(int, int), *ref_tileloadd64(int, int, const void *, long);
EXTERN void ref_tilestored64(int, int, void *, long, void *);
static void *value_of(const __tile1024i *t) { return __builtin_memcpy(ref_new(), &t->tile, 1024); }
static void assign(__tile1024i *t, void *value) { __builtin_memcpy(&t->tile, value, 1024); }
static void __tile_zero(__tile1024i *t) { assign(t, ref_tilezero(t->row, t->col)); }
static void __tile_loadd(__tile1024i *t, const void *from, long stride) { assign(t, ref_tileloadd64(t->row, t->col, from, stride)); }
static void __tile_stored(void *to, long stride, __tile1024i t) { ref_tilestored64(t.row, t.col, to, stride, value_of(&t)); }
#define __tile_stream_loadd __tile_loadd
#define DOT(name) \
  EXTERN void *ref_t##name(int, int, int, void *, void *, void *); \
  static void __tile_##name(__tile1024i *c, __tile1024i a, __tile1024i b) { \
    assign(c, ref_t##name(a.row, b.col, a.col, value_of(c), value_of(&a), value_of(&b))); \
  }
DOT(dpbssd) DOT(dpbsud) DOT(dpbusd) DOT(dpbuud) DOT(dpbf16ps)
#endif

typedef __tile1024i T;
typedef unsigned char byte;
struct pair { T a; int tag; T b; };
#define SHAPE(height, width) {(unsigned short)(height), (unsigned short)(4 * (width))}
#define NOISE(i) ((const byte *)in)[(at + (i)) & 0xffff]
#define NOINLINE __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

EXTERN void opaque(void);
EXTERN float expf(float);
static void (*volatile wiper)(void) = opaque;
static char *escaped;
NOINLINE static void poke(char *p, int x) { *p ^= x | 1; }
NOINLINE static void poke_escaped(int offset) { escaped[offset] ^= 0x55; }
NOINLINE static void wipe_if(int condition) { if (condition) wiper(); }

#ifdef __cplusplus
NOINLINE static void throw_if(bool condition) { if (condition) opaque(), throw 1; }
struct store_at_exit {
  char *to;
  T &tile;
  ~store_at_exit() { __tile_stored(to, 64, tile); }
};
#endif
