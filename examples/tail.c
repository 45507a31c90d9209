#include <immintrin.h>

// c = a * b for any number of rows. The last block of rows may be short.
void gemm(int rows, const char *a, const char *b, int *c) {
  __tile1024i weights = {16, 64};
  __tile_loadd(&weights, b, 64);
  for (int i = 0; i < rows; i += 16) {
    int n = rows - i < 16 ? rows - i : 16;
    __tile1024i x = {n, 64}, sum = {n, 64};
    __tile_zero(&sum);
    __tile_loadd(&x, a + i * 64, 64);
    __tile_dpbssd(&sum, x, weights);
    __tile_stored(c + i * 16, 64, sum);
  }
}
