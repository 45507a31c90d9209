// A program that runs on every x86-64 CPU, and uses AMX where it may.
#include <immintrin.h>
#include <stdio.h>

#include "amx_ready.h"

// The file is compiled for plain x86-64, so no other function can hold an AMX instruction.
__attribute__((target("amx-tile,amx-int8"))) static int dot_with_amx(const char *a, const char *b) {
  int result;
  __tile1024i x = {1, 64}, y = {16, 4}, sum = {1, 4};
  __tile_loadd(&x, a, 64);
  __tile_loadd(&y, b, 4);
  __tile_zero(&sum);
  __tile_dpbssd(&sum, x, y);
  __tile_stored(&result, 4, sum);
  return result;
}

static int dot_portable(const char *a, const char *b) {
  int sum = 0;
  for (int i = 0; i < 64; i++)
    sum += a[i] * b[i];
  return sum;
}

int main(void) {
  char a[64], b[64];
  for (int i = 0; i < 64; i++)
    a[i] = (char)i, b[i] = 2;
  bool amx = amx_ready();
  printf("%d %s AMX\n", amx ? dot_with_amx(a, b) : dot_portable(a, b), amx ? "with" : "without");
}
