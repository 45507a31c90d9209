// The quick way into the machine: the Go side puts a call to amx_trap before each AMX instruction.

// What amx_trap pushes. The general registers are in the order of their encodings.
struct trap_frame {
  long regs[16], flags;
  const uint8_t *next;
};

_Alignas(64) uint8_t amx_vector_state[4096];

// amx_trap is called with the stack pointer moved past the 128-byte red zone. It executes the instruction at
// its return address, returns behind it, and preserves every register. A signal would cost fifty times as much.
__asm__(".text\n.globl amx_trap\namx_trap:\n"
        "pushfq\n"
        ".irp r,r15,r14,r13,r12,r11,r10,r9,r8,rdi,rsi,rbp,rsp,rbx,rdx,rcx,rax\n push %\\r\n .endr\n"
        "lea 18*8+128(%rsp), %rax\n mov %rax, 4*8(%rsp)\n"
        "mov $0xe7, %eax\n xor %edx, %edx\n xsave amx_vector_state(%rip)\n"
        "mov %rsp, %rbx\n and $-16, %rsp\n mov %rbx, %rdi\n call amx_step\n mov %rbx, %rsp\n"
        "mov $0xe7, %eax\n xor %edx, %edx\n xrstor amx_vector_state(%rip)\n"
        // The stack pointer's slot goes to rbp, which the next pop overwrites.
        ".irp r,rax,rcx,rdx,rbx,rbp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n pop %\\r\n .endr\n"
        "popfq\n ret $128\n");

// SOIL_STACK fills memory below the frame with junk, as a signal may at any time.
#define SOIL_STACK(bytes) \
  do { \
    char junk[bytes]; \
    memset(junk, 0x5a, sizeof junk); \
    __asm__ volatile("" : : "r"(junk) : "memory"); \
  } while (0)

// The only memory with a protection key. Any key register but 0 locks it.
_Alignas(4096) char keyed_page[4096];

// The junk exposes a tile load from stack memory that has been freed.
void amx_step(struct trap_frame *frame) {
  SOIL_STACK(8192);
  int is_wrpkru = !memcmp(frame->next, "\x0f\x01\xef", 3), is_clzero = !memcmp(frame->next, "\x0f\x01\xfc", 3);
  long rax = frame->regs[0];
  if (is_wrpkru) mprotect(keyed_page, sizeof keyed_page, (int)rax ? PROT_NONE : PROT_READ | PROT_WRITE);
  if (is_clzero) memset((void *)(rax & -64), 0, 64);
  frame->next = is_wrpkru || is_clzero ? frame->next + 3 : execute(frame->next, frame->regs);
}
