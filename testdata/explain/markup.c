#include <immintrin.h>

void clear(void *out) {
  __tile1024i t = {16, 64};
  __tile_zero(&t); // </script><img src=x onerror="document.title = 1"> <!--
  __tile_stored(out, 64, t);
}
