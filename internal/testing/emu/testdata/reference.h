// The reference. Rows are packed (stride = colsb), which is also the layout of a vector that
// was cast from a tile. A null tile is all zeros; one cast from a vector has
// no shape of its own (rows = 0).

typedef struct { uint8_t data[MAX_ROWS * MAX_COLSB]; int rows, colsb; } value;

value *ref_new(void) { return calloc(1, sizeof(value)); }

// IR passes i16 without extending it, so the upper bits of a shape are junk.
static void need_shape(int *rows, int *colsb) {
  *rows &= 0xffff, *colsb &= 0xffff;
  if (*rows < 1 || *rows > MAX_ROWS || *colsb < 4 || *colsb > MAX_COLSB || *colsb % 4)
    fault("the program uses a %dx%d tile", *rows, *colsb);
}

static value *new_tile(int rows, int colsb) {
  need_shape(&rows, &colsb);
  value *tile = ref_new();
  tile->rows = rows, tile->colsb = colsb;
  return tile;
}

static const uint8_t *contents(const value *tile, int rows, int colsb) {
  static const value zero;
  if (tile && tile->rows && (tile->rows != rows || tile->colsb != colsb))
    fault("the program uses a %dx%d tile as %dx%d", tile->rows, tile->colsb, rows, colsb);
  return (tile ? tile : &zero)->data;
}

value *ref_tilezero(int rows, int colsb) { return count.zeros++, new_tile(rows, colsb); }

value *ref_tileloadd64(int rows, int colsb, const uint8_t *from, long stride) {
  value *tile = new_tile(rows, colsb);
  count.loads++;
  copy_rows(tile->data, tile->colsb, from, stride, tile->rows, tile->colsb);
  return tile;
}

value *ref_tileloaddt164(int rows, int colsb, const uint8_t *from, long stride) {
  return ref_tileloadd64(rows, colsb, from, stride);
}

void ref_tilestored64(int rows, int colsb, uint8_t *to, long stride, const value *tile) {
  need_shape(&rows, &colsb), count.stores++;
  copy_rows(to, stride, contents(tile, rows, colsb), colsb, rows, colsb);
}

// Beside a real tile unit the float products must be real too, so that unit computes them, one at a time.
static void reference_dot(enum dot kind, uint8_t *c, const uint8_t *a, const uint8_t *b, int m, int n, int k) {
  count.dots++;
  if (native_dot && kind >= DOT_BF16) native_dot(kind, c, a, b, m, n, k);
  else dot(kind, c, n, a, k, b, n, m, n, k);
}

#define REFERENCE_DOT(name, kind) \
  value *ref_##name(int m, int n, int k, const value *c, const value *a, const value *b) { \
    need_shape(&m, &n), need_shape(&m, &k); \
    value *sum = new_tile(m, n); \
    memcpy(sum->data, contents(c, m, n), sizeof sum->data); \
    reference_dot(kind, sum->data, contents(a, m, k), contents(b, k / 4, n), m, n, k); \
    return sum; \
  }
REFERENCE_DOT(tdpbuud, DOT_UU)
REFERENCE_DOT(tdpbusd, DOT_US)
REFERENCE_DOT(tdpbsud, DOT_SU)
REFERENCE_DOT(tdpbssd, DOT_SS)
REFERENCE_DOT(tdpbf16ps, DOT_BF16)
REFERENCE_DOT(tdpfp16ps, DOT_FP16)
