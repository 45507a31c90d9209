// The runtime's use of a real tile unit.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tiles.h"

// Linux kills a process that touches tile data without leave. The leave survives a fork.
void native_start(void) {
#ifndef REHEARSAL
  enum { ARCH_PRCTL = 158, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
  if (syscall(ARCH_PRCTL, REQUEST_PERMISSION, TILE_DATA)) perror("asking Linux for the tile unit"), exit(1);
#endif
}

void native_wipe(void) { __builtin_ia32_tilerelease(); }

int native_is_configured(void) {
  uint8_t config[CONFIG_BYTES];
  __asm__ volatile("sttilecfg %0" : "=m"(config));
  return config[0];
}

void native_dot(enum dot kind, uint8_t *c, const uint8_t *a, const uint8_t *b, int m, int n, int k) {
  const uint8_t config[CONFIG_BYTES] = {1, [COLSB_OFFSET] = n, 0, k, 0, n, [ROWS_OFFSET] = m, m, k / 4};
  __asm__ volatile("ldtilecfg %0" : : "m"(config) : "memory");
  __builtin_ia32_tileloadd64(0, c, n), __builtin_ia32_tileloadd64(1, a, k), __builtin_ia32_tileloadd64(2, b, n);
  if (kind == DOT_BF16) __builtin_ia32_tdpbf16ps(0, 1, 2);
  else __builtin_ia32_tdpfp16ps(0, 1, 2);
  __builtin_ia32_tilestored64(0, c, n);
  __builtin_ia32_tilerelease();
}
