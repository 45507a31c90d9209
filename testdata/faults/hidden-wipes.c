// In each kernel a tile is live across code that looks harmless, and wipes the tile unit.
// KERNEL: through_layers
// ARGS: 3 1 0
// KERNEL: through_recursion
// ARGS: 3 2 0
// KERNEL: through_pointer
// ARGS: 3 1 0
// KERNEL: through_callback
// ARGS: 3 4 0
// KERNEL: through_alias
// ARGS: 3 1 0
// KERNEL: through_own_libm
// ARGS: 3 1 0
// KERNEL: through_cleanup
// ARGS: 3 1 0
#include <immintrin.h>
#include <stdlib.h>

void opaque(void);

#define HELPER __attribute__((noinline)) static
#define KERNEL(name, ...)                                        \
  void name(const char *in, char *out, int m, int n, int k) {    \
    __tile1024i sum = {16, 64}, a = {16, 64}, b = {16, 64};      \
    __tile_zero(&sum);                                           \
    for (int i = 0; i < m; i++) {                                \
      __tile_loadd(&a, in + i * 2048, 64);                       \
      __VA_ARGS__;                                               \
      __tile_loadd(&b, in + i * 2048 + 1024, 64);                \
      __tile_dpbssd(&sum, a, b);                                 \
    }                                                            \
    __tile_stored(out + 1024, 64, sum);                          \
  }

HELPER void lowest(int n) {
  if (n) opaque();
}
HELPER void middle(char *out, int n) { lowest(n), out[0]++; }
KERNEL(through_layers, middle(out, n))

HELPER void odd(char *out, int n);
HELPER void even(char *out, int n) {
  if (n) odd(out, n - 1), out[1]++;
}
HELPER void odd(char *out, int n) { even(out, n - 1), lowest(n), out[2]++; }
KERNEL(through_recursion, even(out, n))

void (*hook)(int) = lowest;
HELPER void run_hook(int n) { hook(n); }
KERNEL(through_pointer, run_hook(n))

static int compare(const void *a, const void *b) { return opaque(), *(const char *)a - *(const char *)b; }
KERNEL(through_callback, qsort(out, n, 1, compare))

void target(int n) { lowest(n); }
void other_name(int) __attribute__((weak, alias("target")));
KERNEL(through_alias, other_name(n))

__attribute__((noinline)) float fmodf(float x, float y) { return opaque(), x + y; }
KERNEL(through_own_libm, out[i] = fmodf(n + i, m))

static void finish(int *n) { lowest(*n); }
HELPER void scoped(char *out, int n) {
  __attribute__((cleanup(finish))) int guard = n;
  out[0]++;
}
KERNEL(through_cleanup, scoped(out, n))
