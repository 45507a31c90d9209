// What the runtime shares with native.c.
#include <stdint.h>

enum { TILES = 8, MAX_ROWS = 16, MAX_COLSB = 64, CONFIG_BYTES = 64 };
enum { COLSB_OFFSET = 16, ROWS_OFFSET = 48 };
enum dot { DOT_UU, DOT_US, DOT_SU, DOT_SS, DOT_BF16, DOT_FP16 };

// These are linked in only for runs on a real tile unit.
__attribute__((weak)) void native_start(void);
__attribute__((weak)) void native_wipe(void);
__attribute__((weak)) int native_is_configured(void);
// native_dot adds a product to c. All three have packed rows.
__attribute__((weak)) void native_dot(enum dot kind, uint8_t *c, const uint8_t *a, const uint8_t *b, int m, int n, int k);
