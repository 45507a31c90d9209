// The clock: a scoreboard with a load, a store and a matrix pipe. Each runs in program
// order, but may run ahead of the others. All data is in L1, every tile costs
// as much as a full one, and other instructions are free.

// Intel's optimization manual, table 20-2. It gives no latency for a store.
enum { LOAD = 8, STORE = 16, DOT = 16 };
enum { LOAD_LATENCY = 45, DOT_LATENCY = 52, ZERO_LATENCY = 16, CONFIG_LATENCY = 204, RELEASE_LATENCY = 13 };
// Assumed: no figure for sttilecfg was found.
enum { STORE_CONFIG_LATENCY = 20 };
enum { RECENT_STORES = 16 };

// Nobody seems to have measured whether tile registers are renamed, so two boards run side by side.
// reuse_gap is the time from the last read of a register's old value to the first use of its next one.
// Above 36, 2x2 blocking could not reach its measured 94% of peak.
static PER_THREAD struct board {
  long reuse_gap, end, drained, load_pipe, store_pipe, matrix_pipe;
  struct { long ready, accumulable, read; } tile[TILES];
  struct { const void *address; long end; } recent[RECENT_STORES];
} renamed = {.reuse_gap = 0}, unrenamed = {.reuse_gap = 32};

#define TIME(step, ...) (time_##step(&renamed, __VA_ARGS__), time_##step(&unrenamed, __VA_ARGS__))

static long later(long a, long b) { return a > b ? a : b; }

static long ends_at(struct board *b, long time) { return b->end = later(b->end, time), time; }

static long reusable(struct board *b, int t) { return b->reuse_gap ? b->tile[t].read + b->reuse_gap : 0; }

// Assumed: nothing overlaps a ldtilecfg, a sttilecfg or a tilerelease.
static void time_drain(struct board *b, int latency) {
  b->drained = b->load_pipe = b->store_pipe = b->matrix_pipe = ends_at(b, b->end + latency);
}

static void time_zero(struct board *b, int t) {
  b->tile[t].ready = b->tile[t].accumulable = ends_at(b, later(b->drained + ZERO_LATENCY, reusable(b, t)));
}

// Stores do not forward to tile loads.
static void time_load(struct board *b, int t, const void *address) {
  long start = later(b->load_pipe, reusable(b, t) - LOAD_LATENCY);
  for (int i = 0; i < RECENT_STORES; i++)
    if (b->recent[i].address == address) start = later(start, b->recent[i].end);
  b->load_pipe = start + LOAD;
  b->tile[t].ready = b->tile[t].accumulable = ends_at(b, start + LOAD_LATENCY);
}

static void time_store(struct board *b, int t, const void *address) {
  long start = later(b->store_pipe, b->tile[t].ready);
  b->tile[t].read = later(b->tile[t].read, start);
  if (b->reuse_gap) b->tile[t].accumulable = later(b->tile[t].accumulable, start);
  b->recent[count.stores % RECENT_STORES].address = address;
  b->recent[count.stores % RECENT_STORES].end = b->store_pipe = ends_at(b, start + STORE);
}

// Dots on one accumulator follow each other at full rate, as measured.
static void time_dot(struct board *b, int sum, int x, int y) {
  long start = later(later(b->matrix_pipe, b->tile[sum].accumulable), later(b->tile[x].ready, b->tile[y].ready));
  b->tile[x].read = later(b->tile[x].read, start);
  b->tile[y].read = later(b->tile[y].read, start);
  b->matrix_pipe = b->tile[sum].accumulable = start + DOT;
  b->tile[sum].ready = ends_at(b, start + DOT_LATENCY);
}
