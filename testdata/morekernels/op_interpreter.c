// A fused-graph executor: each opcode from memory is one small product with constant shapes of its own, or a host call.
// ARGS: 60 6 3
// ARGS: 8 1 1
#include <immintrin.h>

void opaque(void);

static inline __attribute__((always_inline)) void product(const char *in, char *out, int blocks, int rows, int colsb, int depth) {
  __tile1024i c = {rows, colsb};
  __tile_zero(&c);
  for (int k = 0; k < blocks; k++) {
    __tile1024i a = {rows, depth}, b = {depth / 4, colsb};
    __tile_loadd(&a, in + k * 1024, 64), __tile_loadd(&b, in + (1 << 20) + k * 1024, 64);
    __tile_dpbssd(&c, a, b);
  }
  __tile_stored(out, 64, c);
}

// Each opcode is repeated `run` times.
void kernel(const char *in, char *out, int ops, int blocks, int run) {
  const unsigned char *code = (const unsigned char *)in + (3 << 20);
  for (int pc = 0; pc < ops; pc++, in += 4096, out += 1024) {
    unsigned char opcode = code[pc / run];
    if (__builtin_expect(opcode < 8, 0)) {
      opaque();
      continue;
    }
    switch (opcode & 3) {
    case 0: product(in, out, blocks, 16, 64, 64); break;
    case 1: product(in, out, blocks, 8, 64, 64); break;
    case 2: product(in, out, blocks, 16, 32, 64); break;
    case 3: product(in, out, blocks, 16, 64, 32); break;
    }
  }
}
