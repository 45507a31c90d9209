// Tiles that are live into Windows handlers and cleanups, merge before a catchswitch, and are made within funclets.
typedef int Tile __attribute__((__vector_size__(1024), __aligned__(64)));
#define LOAD(rows, p) __builtin_ia32_tileloadd64_internal(rows, 64, p, 64)
#define STORE(rows, p, t) __builtin_ia32_tilestored64_internal(rows, 64, p, 64, t)
#define DOT(rows, c, a, b) __builtin_ia32_tdpbssd_internal(rows, 64, 64, c, a, b)
void risky(int);
int count();

struct Flush {
  const char *in;
  char *out;
  __attribute__((always_inline)) ~Flush() { STORE(4, out, LOAD(4, in)); }
};

void nested(const char *in, char *out, int m) {
  Tile sum = LOAD(16, in), other = LOAD(16, in + 1024);
  try {
    Flush flush{in, out + 8192};
    try {
      for (int i = 0; i < m; i++) {
        risky(i);
        sum = DOT(16, sum, other, LOAD(16, in + i));
        risky(-i);
        Tile swapped = other;
        other = sum, sum = swapped;
      }
    } catch (int) {
      sum = DOT(16, sum, LOAD(16, in), other);
      risky(0);
    } catch (long) {
      STORE(16, out + 1024, other);
    }
    risky(1);
  } catch (...) {
    STORE(16, out + 2048, sum);
  }
  STORE(16, out, sum);
}

void shapes(const char *in, char *out, int m) {
  short rows = m;
  Tile tile = LOAD(rows, in);
  try {
    risky(0);
    rows = count();
    tile = LOAD(rows, in + 64);
    risky(1);
  } catch (int) {
    STORE(rows, out + 1024, tile);
  }
  STORE(rows, out, tile);
}
