// host FILE THREADS [FLAGS] rewrites a file on several threads at once, and behaves as the filter if they all agree.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecfg.h>

enum { MAX_THREADS = 64, DISAGREEMENT = 3 };

static char *text;
static size_t size;
static const char *name, *flags;

struct call {
  pthread_t thread;
  tilecfg_status status;
  tilecfg_result result;
};

static void *run(void *argument) {
  struct call *call = argument;
  call->status = tilecfg_run_ir(text, size, name, flags, &call->result);
  return NULL;
}

static int same(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static int survives_null_pointers(void) {
  tilecfg_result result;
  int right = tilecfg_run_ir("", 0, NULL, NULL, NULL) == TILECFG_BAD_USAGE &&
              tilecfg_run_ir(NULL, 1, NULL, NULL, &result) == TILECFG_BAD_USAGE && !result.ir && result.messages;
  tilecfg_result_free(&result);
  tilecfg_result_free(&result);
  tilecfg_result_free(NULL);
  return right && tilecfg_version()[0] == 'v';
}

int main(int argc, char **argv) {
  FILE *file = argc >= 3 ? fopen(argv[1], "rb") : NULL;
  int threads = file ? atoi(argv[2]) : 0;
  if (threads < 1 || threads > MAX_THREADS || !survives_null_pointers())
    return DISAGREEMENT;
  name = argv[1], flags = argv[3];
  fseek(file, 0, SEEK_END);
  size = (size_t)ftell(file);
  rewind(file);
  text = malloc(size); // with no zero byte
  size = fread(text, 1, size, file);

  static struct call calls[MAX_THREADS];
  for (int i = 0; i < threads; i++)
    pthread_create(&calls[i].thread, NULL, run, &calls[i]);
  for (int i = 0; i < threads; i++)
    pthread_join(calls[i].thread, NULL);
  tilecfg_result *first = &calls[0].result;
  for (int i = 1; i < threads; i++) {
    if (calls[i].status != calls[0].status || !same(calls[i].result.ir, first->ir) || !same(calls[i].result.messages, first->messages))
      return DISAGREEMENT;
    tilecfg_result_free(&calls[i].result);
  }
  if (first->ir)
    fwrite(first->ir, 1, first->ir_size, stdout);
  if (first->messages)
    fputs(first->messages, stderr);
  return calls[0].status;
}
