// What layer() in llvm_test.go computes, without tiles.
// ARGS: 48 0 0
// ARGS: 37 0 0
// ARGS: 1 0 0
// ARGS: 0 0 0
void kernel(const signed char *in, int *out, int rows) {
  const signed char *x = in + (1 << 16), *w = in + (1 << 17);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < 32; j++) {
      unsigned sum = ((const unsigned *)in)[i * 32 + j];
      for (int k = 0; k < 160; k++)
        sum += x[i * 160 + k] * w[k / 4 * 128 + j * 4 + k % 4];
      out[i * 32 + j] = sum;
    }
}
