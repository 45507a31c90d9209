// Dynamic quantisation: a helper packs 16 rows into a local buffer, which the loop over the outputs loads on every trip.
// Expert plan: the buffer does not escape, so load its two tiles once for each block of rows. One config.
// ARGS: 32 256 0
// ARGS: 48 64 0
#include <assert.h>
#include <immintrin.h>
#include <math.h>

__attribute__((noinline)) static void quantise(char *to, const short *from, int count) {
  assert(count % 64 == 0);
  for (int x = 0; x < count; x++) to[x] = lrintf(from[x] * 0x1p-9f);
}

void kernel(const char *in, char *out, int M, int N, int extra) {
  _Alignas(64) char rows[4096];
  for (int i = 0; i < M; i += 16) {
    quantise(rows, (const short *)in + i * 128, 2048 + extra);
    for (int j = 0; j < N; j += 16) {
      __tile1024i c = {16, 64}, a = {16, 64}, b = {16, 64};
      __tile_zero(&c);
      for (int k = 0; k < 128; k += 64) {
        __tile_loadd(&a, rows + k, 128), __tile_loadd(&b, in + (1 << 20) + j * 128 + k * 16, 64);
        __tile_dpbssd(&c, a, b);
      }
      __tile_stored((int *)out + i * N + j, N * 4, c);
    }
  }
}
