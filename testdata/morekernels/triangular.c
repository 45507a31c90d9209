// A causal product: block row i reduces over blocks 0 to i, and the last block of the matrix is short in both directions.
// ARGS: 150 48 0
// ARGS: 64 16 0
// ARGS: 9 16 0
#include <immintrin.h>

static inline int min(int a, int b) { return a < b ? a : b; }

void kernel(const char *in, char *out, int T, int N, int unused) {
  const char *P = in, *V = in + (1 << 20);
  for (int i = 0; i < T; i += 16) {
    int rows = min(16, T - i);
    for (int j = 0; j < N; j += 16) {
      __tile1024i o = {rows, 64};
      __tile_zero(&o);
      for (int k = 0; k < i; k += 16) {
        __tile1024i p = {rows, 64}, v = {16, 64};
        __tile_loadd(&p, P + (i * T + k) * 4, T * 4), __tile_loadd(&v, V + (k * N + j) * 4, N * 4);
        __tile_dpbuud(&o, p, v);
      }
      __tile1024i p = {rows, rows * 4}, v = {rows, 64};
      __tile_loadd(&p, P + (i * T + i) * 4, T * 4), __tile_loadd(&v, V + (i * N + j) * 4, N * 4);
      __tile_dpbuud(&o, p, v);
      __tile_stored((int *)out + i * N + j, N * 4, o);
    }
  }
}
