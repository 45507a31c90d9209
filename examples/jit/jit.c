// An ORC JIT that has libtilecfg allocate the tiles of each module, as its last step before code generation.
//
// It runs `void kernel(const char *in, int *out, int m, int n, int k)` from a file of LLVM IR, and compares the
// result with a scalar matrix product. A is at `in`, and B lies 1 MiB further, with four values of k side by side.
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilecfg.h>

#include "../permission/amx_ready.h"

enum { M = 72, N = 80, K = 288, B_OFFSET = 1 << 20 };

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(LLVMErrorRef error) {
  if (error)
    fail(LLVMGetErrorMessage(error));
}

// Takes over the buffer.
static LLVMModuleRef parse(LLVMContextRef context, LLVMMemoryBufferRef buffer) {
  LLVMModuleRef module;
  char *message;
  if (LLVMParseIRInContext(context, buffer, &module, &message))
    fail(message);
  return module;
}

// Replaces a module with one that has no virtual tiles. A JIT runs its own optimisations before this.
static LLVMModuleRef allocate_tiles(LLVMModuleRef module, const char *name) {
  char *text = LLVMPrintModuleToString(module);
  tilecfg_result result;
  tilecfg_status status = tilecfg_run_ir(text, strlen(text), name, "--strategy global", &result);
  LLVMDisposeMessage(text);
  if (status != TILECFG_OK)
    fail(result.messages);

  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMDisposeModule(module);
  module = parse(context, LLVMCreateMemoryBufferWithMemoryRangeCopy(result.ir, result.ir_size, name));
  tilecfg_result_free(&result);
  return module;
}

typedef void kernel_function(const signed char *in, int *out, int m, int n, int k);

static int count_wrong(kernel_function *kernel) {
  static signed char in[B_OFFSET + K * N];
  static int out[M * N];
  for (size_t i = 0; i < sizeof in; i++)
    in[i] = (signed char)(rand() % 256 - 128);
  kernel(in, out, M, N, K);

  int wrong = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      int sum = 0;
      for (int k = 0; k < K; k++)
        sum += in[i * K + k] * in[B_OFFSET + k / 4 * 4 * N + j * 4 + k % 4];
      wrong += out[i * N + j] != sum;
    }
  return wrong;
}

int main(int argc, char **argv) {
  if (argc != 2)
    fail("usage: jit KERNEL.ll");
  if (!amx_ready())
    fprintf(stderr, "this machine has no AMX, so the kernel runs only on an emulator\n");
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();

  LLVMMemoryBufferRef file;
  char *message;
  if (LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &file, &message))
    fail(message);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = allocate_tiles(parse(context, file), argv[1]);

  LLVMOrcLLJITRef jit;
  check(LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), LLVMOrcCreateNewThreadSafeModule(module, shared)));
  LLVMOrcDisposeThreadSafeContext(shared);
  LLVMOrcExecutorAddress address;
  check(LLVMOrcLLJITLookup(jit, &address, "kernel"));

  int wrong = count_wrong((kernel_function *)address);
  check(LLVMOrcDisposeLLJIT(jit));
  if (wrong)
    fail("the product is wrong");
  puts("ok");
}
