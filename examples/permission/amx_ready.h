// What a program must do before its first AMX instruction.
#pragma once
#include <cpuid.h>
#include <stdbool.h>
#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

// Reports whether this process may use tiles and int8 dot products. Call it once, before any thread uses tiles.
static inline bool amx_ready(void) {
  enum { OSXSAVE = 1 << 27, AMX_TILE_AND_INT8 = 3 << 24, TILE_STATE = 3 << 17 };
  unsigned a, b, c, d;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (d & AMX_TILE_AND_INT8) != AMX_TILE_AND_INT8)
    return false; // the CPU has no AMX
  if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & OSXSAVE))
    return false;
  __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  if ((a & TILE_STATE) != TILE_STATE)
    return false; // the operating system does not save tiles
#ifdef __linux__
  // Linux sends SIGILL to a process that uses tiles without having asked. The answer holds for all its threads.
  enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
  return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
#else
  return true;
#endif
}
