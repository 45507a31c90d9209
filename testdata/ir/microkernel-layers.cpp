// Microkernels of each kind: below a layer, exported, behind a pointer too, recursive, throwing, with a result,
// with shapes that change, and under a loop that may not run.
// ARGS: 6 3 0
// ARGS: 0 0 0
// ARGS: 5 16 3
#include <immintrin.h>
extern "C" void opaque(void);
#define OUT_OF_LINE __attribute__((noinline))

struct Job { const char *in; char *out; long stride, spare; };

OUT_OF_LINE static void copy(const char *in, char *out, int rows) {
  _tile_stored_internal(rows, 64, out, 64, _tile_loadd_internal(rows, 64, in, 64));
}

OUT_OF_LINE static void layer(const char *in, char *out, int rows) {
  copy(in, out, rows);
  copy(in + 512, out + 1024, rows);
}

OUT_OF_LINE long exported(Job job) {
  _tile_stored_internal(8, 32, job.out, 64, _tile_loadd_internal(8, 32, job.in, job.stride));
  return job.stride + 64;
}

OUT_OF_LINE static void halve(const char *in, char *out, int count) {
  if (count > 1) halve(in, out, count / 2), halve(in + 64, out + count / 2 * 1024, count - count / 2);
  _tile_stored_internal(2, 16, out + 512, 64, _tile_loadd_internal(2, 16, in, 64));
}

OUT_OF_LINE static void picky(const char *in, char *out, int i, int bad) {
  _tile_stored_internal(16, 64, out, 64, _tile_loadd_internal(16, 64, in, 64));
  if (i + 1 == bad) opaque(), throw i;
}

long (*volatile pointer)(Job) = exported;

extern "C" void kernel(const char *in, char *out, int m, int n, int k) {
  long stride = 64;
  for (int i = 0; i < m; i++) layer(in + i * 1024, out + i * 2048, i < m - 1 ? 16 : n);
  for (int i = 0; i < m; i++) stride = exported({in, out + 32768 + i * 1024, stride, 0});
  for (int i = 0; i < m; i++) {
    try {
      picky(in + i * 64, out + 65536 + i * 1024, i, k);
    } catch (int) {
      copy(in, out + 81920, 16);
    }
  }
  if (m) pointer({in, out + 98304, stride, 0}), halve(in, out + 131072, m);
}
