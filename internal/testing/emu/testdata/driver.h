// The driver reads lines "SYMBOL M N K", runs each in a process of its own, and answers with a line of JSON.

typedef void kernel(const char *in, char *out, int m, int n, int k);

static struct {
  long buffer_bytes, cpu_milliseconds;
  int caller_has_config, timed_calls;
} settings;

// Shared with the process that runs the kernel, which may not live to print it.
static struct outcome {
  struct counts count;
  long timed, timed_unrenamed, nanoseconds;
  uint64_t hash;
  int calls_with_amx;  // a bit for each call
  int wiped, left_configured, left_other_config, lost_config;
  char fault[200];
} *outcome;

static void die_of(const char *fault) {
  strcpy(outcome->fault, fault);
  _exit(0);
}

// A callee may use the tile unit itself, so neither tiles nor config survive it.
void opaque(void) {
  outcome->wiped = 1;
  if (native_wipe) native_wipe();
  memset(&amx, 0, sizeof amx);
}

// This takes the place of a kernel's weak definition, however harmless that is.
void replaced_by_opaque(void) { opaque(); }

// Leaves junk where the kernel's frame will be, to expose reads of unwritten slots.
__attribute__((noinline)) static void soil_stack(void) { SOIL_STACK(1 << 18); }

// The buffer lies between two inaccessible ranges, so that a stray access crashes.
static char *new_buffer(long size) {
  char *buffer = (char *)mmap(0, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + size;
  if (mprotect(buffer, size, PROT_READ | PROT_WRITE)) perror("buffer"), exit(1);
  return buffer;
}

static uint64_t hash_buffer(uint64_t hash, const char *buffer, long size) {
  for (long i = 0; i < size; i += 8) {
    uint64_t word;
    memcpy(&word, buffer + i, 8);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 32;
  }
  return hash;
}

// A config that no kernel is likely to want, with junk in its tiles.
static const uint8_t callers_config[CONFIG_BYTES] = {1, [COLSB_OFFSET] = 12, 0, 60, 0, 4, [ROWS_OFFSET] = 15, 1, 9};

static void note_config_left(void) {
  uint8_t left[CONFIG_BYTES];
  store_config(left);
  outcome->left_configured |= native_is_configured ? native_is_configured() : amx.configured;
  outcome->left_other_config |= amx.configured && memcmp(left, callers_config, sizeof left);
  outcome->lost_config |= !amx.configured;
}

// The second call finds the first one's config still on the stack. Only the first is counted.
static void call_twice(kernel *run, const char *in, char *out, int m, int n, int k) {
  if (settings.caller_has_config) load_config(callers_config), memset(amx.data, 0x5a, sizeof amx.data);
  soil_stack();
  for (int call = 0; call < 2; call++) {
    struct counts before = count;
    run(in, out, m, n, k);
    if (call == 0) outcome->count = count, outcome->timed = renamed.end, outcome->timed_unrenamed = unrenamed.end;
    outcome->calls_with_amx |= !!memcmp(&before, &count, sizeof count) << call;
    outcome->hash = hash_buffer(outcome->hash + 1, out, settings.buffer_bytes);
    note_config_left();
  }
}

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

// The quickest call is the one that was disturbed least.
static void time_calls(kernel *run, const char *in, char *out, int m, int n, int k) {
  for (int call = 0; call < settings.timed_calls; call++) {
    long start = now();
    run(in, out, m, n, k);
    long elapsed = now() - start;
    if (call == 0 || elapsed < outcome->nanoseconds) outcome->nanoseconds = elapsed;
  }
}

static const char *boolean(int b) { return b ? "true" : "false"; }

static void print_outcome(int status) {
  if (WIFSIGNALED(status))
    strcpy(outcome->fault, WTERMSIG(status) == SIGPROF ? "out of time" : strsignal(WTERMSIG(status)));
  struct counts c = outcome->count;
  printf("{\"fault\": \"%s\", \"hash\": %lu, \"callsWithAMX\": %d, ", outcome->fault, outcome->hash, outcome->calls_with_amx);
  printf("\"wiped\": %s, \"leftConfigured\": %s, \"leftOtherConfig\": %s, \"lostConfig\": %s, ", boolean(outcome->wiped),
         boolean(outcome->left_configured), boolean(outcome->left_other_config), boolean(outcome->lost_config));
  printf("\"configs\": %ld, \"releases\": %ld, \"loads\": %ld, \"stores\": %ld, \"zeros\": %ld, \"dots\": %ld, \"configReads\": %ld, ",
         c.configs, c.releases, c.loads, c.stores, c.zeros, c.dots, c.config_reads);
  printf("\"timed\": %ld, \"timedUnrenamed\": %ld, \"elapsed\": %ld}\n", outcome->timed, outcome->timed_unrenamed, outcome->nanoseconds);
}

int main(int argc, char **argv) {
  if (argc != 5) return fprintf(stderr, "usage: %s BUFFER_BYTES CPU_MILLISECONDS CALLER_HAS_CONFIG TIMED_CALLS\n", argv[0]), 2;
  settings.buffer_bytes = atol(argv[1]), settings.cpu_milliseconds = atol(argv[2]);
  settings.caller_has_config = atoi(argv[3]), settings.timed_calls = atoi(argv[4]);
  long size = settings.buffer_bytes, limit = settings.cpu_milliseconds;
  char *in = new_buffer(size), *out = new_buffer(size), symbol[100];
  uint64_t state = 1;
  for (long i = 0; i < size; i++) in[i] = (state = state * 6364136223846793005u + 1442695040888963407u) >> 56;
  mprotect(in, size, PROT_READ);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  outcome = mmap(0, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (native_start) native_start();

  for (int m, n, k, status; scanf("%99s %d %d %d", symbol, &m, &n, &k) == 4; print_outcome(status)) {
    kernel *run = (kernel *)dlsym(RTLD_DEFAULT, symbol);
    if (!run) return fprintf(stderr, "%s is not defined\n", symbol), 1;
    memset(outcome, 0, sizeof *outcome);
    // A process for each run contains crashes. The limit is on CPU time, so that a busy machine does no harm.
    pid_t child = fork();
    if (child == 0) {
      setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {limit / 1000, limit % 1000 * 1000}}, 0);
      call_twice(run, in, out, m, n, k);
      time_calls(run, in, out, m, n, k);
      _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) return perror("fork"), 1;
  }
}
