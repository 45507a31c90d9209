// A blocking chosen for a larger register file: eight accumulators leave no register for the factors.
// ARGS: 128 64 768
// ARGS: 64 32 64
#include <immintrin.h>

#define ROW(r) \
  __tile_loadd(&a, A + (i + 16 * r) * K + k, K), __tile_dpbssd(&c##r##0, a, b0), __tile_dpbssd(&c##r##1, a, b1)
#define DECLARE(r) \
  __tile1024i c##r##0 = {16, 64}, c##r##1 = {16, 64}; \
  __tile_zero(&c##r##0), __tile_zero(&c##r##1)
#define STORE(r) \
  __tile_stored(C + (i + 16 * r) * N + j, N * 4, c##r##0), __tile_stored(C + (i + 16 * r) * N + j + 16, N * 4, c##r##1)

void kernel(const char *in, char *out, int M, int N, int K) {
  const char *A = in, *B = in + (1 << 20);
  int *C = (int *)out;
  for (int i = 0; i < M; i += 64)
    for (int j = 0; j < N; j += 32) {
      DECLARE(0); DECLARE(1); DECLARE(2); DECLARE(3);
      for (int k = 0; k < K; k += 64) {
        __tile1024i a = {16, 64}, b0 = {16, 64}, b1 = {16, 64};
        __tile_loadd(&b0, B + k * N + j * 4, N * 4);
        __tile_loadd(&b1, B + k * N + j * 4 + 64, N * 4);
        ROW(0), ROW(1), ROW(2), ROW(3);
      }
      STORE(0), STORE(1), STORE(2), STORE(3);
    }
}
