// Two out-of-line microkernels in turn, as in attention: one computes scores, the other weighs the values. Softmax lies between.
// Expert plan: all tiles are 16x64, so the driver loads one config for both, and releases once.
// ARGS: 32 256 0
// ARGS: 16 128 0
#include <immintrin.h>
#include <math.h>

__attribute__((noinline)) static void scores(const char *q, const char *keys, int *s) {
  __tile1024i x = {16, 64}, k = {16, 64}, c = {16, 64};
  __tile_loadd(&x, q, 64);
  for (int t = 0; t < 4; t++) {
    __tile_zero(&c), __tile_loadd(&k, keys + t * 1024, 64);
    __tile_dpbssd(&c, x, k), __tile_stored(s + t * 16, 256, c);
  }
}

__attribute__((noinline)) static void weigh(const unsigned char *p, const char *values, int *o) {
  __tile1024i x = {16, 64}, v0 = {16, 64}, v1 = {16, 64}, c0 = {16, 64}, c1 = {16, 64};
  __tile_loadd(&c0, o, 128), __tile_loadd(&c1, o + 16, 128), __tile_loadd(&x, p, 64);
  __tile_loadd(&v0, values, 64), __tile_dpbusd(&c0, x, v0);
  __tile_loadd(&v1, values + 1024, 64), __tile_dpbusd(&c1, x, v1);
  __tile_stored(o, 128, c0), __tile_stored(o + 16, 128, c1);
}

void kernel(const char *in, char *out, int M, int N, int unused) {
  _Alignas(64) int s[1024];
  _Alignas(64) unsigned char p[1024];
  for (int i = 0; i < M; i += 16)
    for (int j = 0; j < N; j += 64) {
      scores(in + i * 64, in + (1 << 20) + j * 64, s);
      for (int x = 0; x < 1024; x++) p[x] = 255 * expf(-fabsf(s[x] * 0x1p-16f));
      weigh(p, in + (2 << 20) + j * 32, (int *)out + i * 32);
    }
}
