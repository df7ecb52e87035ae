/* Stacks of many shapes. Each exported function goes through outer, middle and one leaf. */
#define _GNU_SOURCE
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define FRAME static __attribute__((noipa))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define CASE(name, leaf) \
  void name(void) {      \
    outer(leaf);         \
    NO_TAIL_CALL();      \
  }

typedef void (*action)(void);

static int *volatile nowhere;
static volatile action pointer;
static volatile size_t amount = 200;

/* Leaves the return addresses of calls that have ended where later frames have their locals. */
FRAME void litter(int depth) {
  if (depth > 0) litter(depth - 1);
  NO_TAIL_CALL();
}

FRAME void middle(action leaf) {
  char untouched[200];
  __asm__ volatile("" : : "r"(untouched) : "rbx", "r12", "memory");
  leaf();
  NO_TAIL_CALL();
}

FRAME void outer(action leaf) {
  litter(100);
  middle(leaf);
  NO_TAIL_CALL();
}

FRAME void write_null(void) { *nowhere = 1; }
CASE(fault, write_null)

FRAME void give_up(void) { abort(); }
FRAME void call_give_up(void) {
  give_up();
  NO_TAIL_CALL();
}
CASE(aborts, call_give_up)

FRAME void call_pointer(void) {
  pointer();
  NO_TAIL_CALL();
}
CASE(null_call, call_pointer)

void wild_call(void) {
  pointer = (action)0x123456789a0;
  null_call();
}

void data_call(void) {
  pointer = (action)malloc(64);
  null_call();
}

FRAME void ask_time(void) {
  time((time_t *)8);
  NO_TAIL_CALL();
}
CASE(in_vdso, ask_time)

FRAME void handler(int number) {
  (void)number;
  abort();
}

/* Faults with a known value in each register that a call need not preserve. */
FRAME void marked_fault(void) {
  __asm__ volatile(
      "mov $0x100, %%eax; mov $0x101, %%edx; mov $0x102, %%ecx; mov $0x104, %%esi;"
      "mov $0x105, %%edi; mov $0x108, %%r8d; mov $0x109, %%r9d; mov $0x10a, %%r10d;"
      "mov $0x10b, %%r11d; movl $1, (%%rax)" ::
          : "rax", "rdx", "rcx", "rsi", "rdi", "r8", "r9", "r10", "r11");
}

static void handle(int flags) {
  struct sigaction how = {.sa_handler = handler, .sa_flags = flags};
  sigaction(SIGSEGV, &how, NULL);
}

void handled(void) {
  handle(0);
  outer(marked_fault);
  NO_TAIL_CALL();
}

void handled_on_alternate_stack(void) {
  stack_t stack = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  sigaltstack(&stack, NULL);
  handle(SA_ONSTACK);
  outer(marked_fault);
  NO_TAIL_CALL();
}

/* A signal trampoline without unwind tables, as musl has. */
__asm__(
    ".text\n"
    "  int3\n"
    ".type bare_trampoline, @function\n"
    "bare_trampoline: mov $15, %rax; syscall\n"
    ".size bare_trampoline, . - bare_trampoline\n");
__attribute__((visibility("hidden"))) void bare_trampoline(void);

void handled_with_bare_trampoline(void) {
  enum { RT_SIGACTION = 13, RESTORER = 0x04000000 };
  unsigned long how[] = {(unsigned long)handler, RESTORER, (unsigned long)bare_trampoline, 0};
  syscall(RT_SIGACTION, SIGSEGV, how, NULL, sizeof(long));
  outer(marked_fault);
  NO_TAIL_CALL();
}

FRAME void overrun(void) {
  char small[16];
  char *volatile start = small;
  memset(start, 'A', amount);
  write_null();
  NO_TAIL_CALL();
}
CASE(smashed, overrun)

/* Needs frame pointers: it makes its own the saved one. */
FRAME void tie_knot(void) {
  void *volatile *record = __builtin_frame_address(0);
  *record = (void *)record;
  write_null();
  NO_TAIL_CALL();
}
CASE(knotted, tie_knot)

FRAME void recurse(void) {
  if (amount) recurse();
  NO_TAIL_CALL();
}
CASE(overflow, recurse)

/* Like OpenBLAS's kernels, it builds a frame and does not tell the unwind tables. It has no size. */
__asm__(
    ".text\n"
    ".type careless_kernel, @function\n"
    "careless_kernel: .cfi_startproc\n"
    "  push %rbx; push $0; sub $32, %rsp; movq $0, (%rsp)\n"
    "  xor %ebx, %ebx; movl $1, (%rbx)\n"
    "  add $40, %rsp; pop %rbx; ret\n"
    ".cfi_endproc\n");
__attribute__((visibility("hidden"))) void careless_kernel(void);
CASE(wrong_tables, careless_kernel)

FRAME void run_generated_code(void) {
  /* sub $0x48, %rsp; call *%rdi; add $0x48, %rsp; ret */
  static const char code[] = "\x48\x83\xec\x48\xff\xd7\x48\x83\xc4\x48\xc3";
  void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  mprotect(page, 4096, PROT_READ | PROT_EXEC);
  litter(100);
  ((void (*)(action))page)(write_null);
  NO_TAIL_CALL();
}
CASE(generated_code, run_generated_code)

static inline __attribute__((always_inline)) void block(void) {
  char byte;
  if (write(1, "parked\n", 7) < 0 || read(0, &byte, 1) < 0) abort();
}

FRAME void block_in_fixed_frame(void) {
  char untouched[400];
  __asm__ volatile("" : : "r"(untouched) : "memory");
  block();
}
CASE(parked, block_in_fixed_frame)

FRAME void block_in_sized_frame(void) {
  __asm__ volatile("" : : "r"(alloca(amount)) : "memory");
  block();
}
CASE(parked_in_alloca_by_pointer, block_in_sized_frame)

FRAME void call_sized_frame(void) {
  litter(100);
  block_in_sized_frame();
  NO_TAIL_CALL();
}
CASE(parked_in_alloca, call_sized_frame)
