/* libtilecfg allocates and configures Intel AMX tile registers in LLVM IR. */
#ifndef TILECFG_H
#define TILECFG_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are the exit statuses of the tilecfg command. */
typedef enum tilecfg_status {
  TILECFG_OK = 0,
  TILECFG_FAILED = 1,   /* bad input, a --fail-on finding, or a file that cannot be read or written */
  TILECFG_BAD_USAGE = 2 /* bad flags, or a null pointer */
} tilecfg_status;

typedef struct tilecfg_result {
  char *ir;       /* the rewritten module, which ends in a zero byte; NULL on failure */
  size_t ir_size; /* without that byte */
  char *messages; /* errors, warnings and --stats, as the command prints them; NULL if there are none */
} tilecfg_result;

/* Rewrites a module of textual LLVM IR so that it has no virtual tiles, and proves the result.
 *
 * ir     has ir_size bytes, and needs no zero byte at its end. It is not kept.
 * name   is what messages call the module. It may be NULL.
 * flags  are the command's, such as "--strategy fast --tile-free expf,my_log". Quotes keep blanks in a word. It may be NULL.
 * result is always filled in. Give it to tilecfg_result_free.
 *
 * Any number of threads may call this at once. A failure is a status: it prints nothing, and does not end the process. */
tilecfg_status tilecfg_run_ir(const char *ir, size_t ir_size, const char *name, const char *flags, tilecfg_result *result);

/* Frees what a result holds, and sets it to zero. It does nothing to NULL or to a result that is zero. */
void tilecfg_result_free(tilecfg_result *result);

/* Returns a version such as "v1.2.3", which is not to be freed. */
const char *tilecfg_version(void);

#ifdef __cplusplus
}
#endif

#endif
