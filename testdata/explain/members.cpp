// Tiles in a std::array in a struct, in a template in a namespace.
#include <array>
#include <immintrin.h>

namespace blas {
void yield(int);

struct Sums {
  std::array<__tile1024i, 2> half{{{16, 64}, {16, 64}}};

  void add(const char *p) {
    __tile1024i a = {16, 64}, b = {16, 64};
    __tile_loadd(&a, p, 64), __tile_loadd(&b, p + 1024, 64);
    __tile_dpbssd(&half[0], a, b), __tile_dpbssd(&half[1], b, a);
  }
};

template <int N> void gemm(const char *in, char *out) {
  Sums sums;
  __tile_zero(&sums.half[0]), __tile_zero(&sums.half[1]);
  for (int k = 0; k < N; k++) sums.add(in + k * 64);
  yield(1);
  __tile_stored(out, 64, sums.half[0]), __tile_stored(out + 1024, 64, sums.half[1]);
}

template void gemm<1024>(const char *, char *);
} // namespace blas
