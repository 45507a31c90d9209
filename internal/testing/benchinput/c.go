package benchinput

import "io"

// WriteC writes a C file of 2x2 blocked matrix products that clang can compile by itself.
func WriteC(out io.Writer, kernels int) {
	w := lines{out}
	w.line("#include <immintrin.h>")
	for number := range kernels {
		w.line(`
void gemm%d(const char *A, const char *B, int *C, long M, long N, long K) {
  for (long i = 0; i < M; i += 32)
    for (long j = 0; j < N; j += 32) {
      __tile1024i c00 = {16, 64}, c01 = {16, 64}, c10 = {16, 64}, c11 = {16, 64};
      __tile_zero(&c00), __tile_zero(&c01), __tile_zero(&c10), __tile_zero(&c11);
      for (long k = 0; k < K; k += 64) {
        __tile1024i a0 = {16, 64}, a1 = {16, 64}, b0 = {16, 64}, b1 = {16, 64};
        __tile_loadd(&a0, A + i * K + k, K), __tile_loadd(&a1, A + (i + 16) * K + k, K);
        __tile_loadd(&b0, B + k * N + j * 4, N * 4), __tile_loadd(&b1, B + k * N + j * 4 + 64, N * 4);
        __tile_dpbssd(&c00, a0, b0), __tile_dpbssd(&c01, a0, b1);
        __tile_dpbssd(&c10, a1, b0), __tile_dpbssd(&c11, a1, b1);
      }
      int *c = C + i * N + j;
      __tile_stored(c, N * 4, c00), __tile_stored(c + 16, N * 4, c01);
      __tile_stored(c + 16 * N, N * 4, c10), __tile_stored(c + 16 * N + 16, N * 4, c11);
    }
}`, number)
	}
}

// WriteCXX writes a C++ file that uses the standard library as ordinary code does, and then some of [WriteC]'s kernels.
func WriteCXX(out io.Writer, kernels int) {
	lines{out}.line(`#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

std::string histogram(std::vector<std::string> words) {
  std::sort(words.begin(), words.end());
  std::map<std::string, int> counts;
  for (auto &word : words) counts[word]++;
  std::ostringstream text;
  for (auto &[word, count] : counts) text << word << ' ' << count << '\n';
  return text.str();
}`)
	if kernels > 0 {
		WriteC(out, kernels)
	}
}
