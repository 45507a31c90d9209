// In each kernel a write that looks unrelated changes the memory of a tile. The tile is then pushed out of its register,
// and must not be loaded again from where it came. Nor may its load leave the loop.
// KERNEL: last_row_of_negative_stride
// ARGS: 3 0 0
// KERNEL: unknown_stride
// ARGS: 3 -64 0
// KERNEL: escaped_local
// ARGS: 3 0 0
// KERNEL: through_integer
// ARGS: 3 0 0
// KERNEL: one_of_two_locals
// ARGS: 3 1 0
// KERNEL: restrict_in_helper
// ARGS: 3 0 0
// KERNEL: through_memset
// ARGS: 3 40 0
// KERNEL: through_libm
// ARGS: 3 0 0
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define HELPER __attribute__((noinline)) static
#define KERNEL(name, prepare, from, stride, ...)                                                 \
  void name(const char *in, char *out, int m, int n, int k) {                                    \
    _Alignas(64) char buffer[1024], spare[1024];                                                 \
    memcpy(buffer, in, 1024), memcpy(spare, in + 1024, 1024), prepare;                           \
    for (int i = 0; i < m; i++) {                                                                \
      __tile1024i t = {16, 64}, crowd[8];                                                        \
      __tile_loadd(&t, from, stride);                                                            \
      __VA_ARGS__;                                                                               \
      if (i == 1) {                                                                              \
        _Pragma("unroll") for (int c = 0; c < 8; c++) crowd[c].tile = _tile_loadd_internal(16, 64, out + 65536 + c * 1024, 64); \
        _Pragma("unroll") for (int c = 0; c < 16; c++) _tile_stored_internal(16, 64, out + 65536 + c * 512, 64, crowd[c % 8].tile); \
      }                                                                                          \
      __tile_stored(out + i * 1024, 64, t);                                                      \
    }                                                                                            \
  }

KERNEL(last_row_of_negative_stride, (void)0, buffer + 960, -64, buffer[0]++)
KERNEL(unknown_stride, (void)0, buffer + 960, n, buffer[0]++)

char *remembered;
HELPER void remember(char *p) { remembered = p; }
HELPER void bump(void) { remembered[5]++; }
KERNEL(escaped_local, remember(buffer), buffer, 64, bump())

KERNEL(through_integer, (void)0, buffer, 64, ++*(char *)((uintptr_t)buffer ^ (k + 3)))
KERNEL(one_of_two_locals, (void)0, buffer, 64, (n ? buffer : spare)[i]++)

static inline void copy_plus_one(char *restrict to, const char *restrict from) { *to = *from + 1; }
KERNEL(restrict_in_helper, (void)0, out + 32768, 64, copy_plus_one(out + 32768 + k + i, in))

KERNEL(through_memset, (void)0, buffer, 64, memset(buffer + k, i, n))
KERNEL(through_libm, (void)0, buffer, 64, remquof(7 + 2 * i, 2, (int *)buffer + k))
