/* Faults, and the things that programs do about them. The first fault is always at FIRST. */
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST ((volatile char *)0x12340000)
#define SECOND ((volatile char *)0x56780000)
#define NOINLINE __attribute__((noinline))

static sigjmp_buf escape;
static pthread_barrier_t barrier;
static char **arguments;

static void on_reraise(int number) { signal(number, SIG_DFL); raise(number); }
static void on_kill(int number) { signal(number, SIG_DFL); kill(getpid(), number); for (;;) pause(); }
static void on_reset(int number) { signal(number, SIG_DFL); }
static void on_abort(int number) { abort(); }
static void on_fault(int number) { *SECOND = 1; }
static void on_jump(int number) { siglongjmp(escape, 1); }
static void on_exit_call(int number) { _exit(7); }
static void on_repair(int number) {
  mmap((void *)FIRST, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

static const struct { const char *name; void (*handler)(int); int flags; } handlers[] = {
    {"none", SIG_DFL},          {"reraise", on_reraise, SA_NODEFER},
    {"reraise-later", on_reraise}, {"kill", on_kill},
    {"reset", on_reset},        {"abort", on_abort},
    {"fault", on_fault},        {"recurse", on_fault, SA_NODEFER},
    {"jump", on_jump},          {"exit", on_exit_call},
    {"repair", on_repair},
};

static void handle(const char *name, int alternate) {
  static char stack[1 << 16];
  if (alternate) sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++)
    if (!strcmp(name, handlers[i].name)) {
      struct sigaction action = {.sa_handler = handlers[i].handler,
                                 .sa_flags = handlers[i].flags | (alternate ? SA_ONSTACK : 0)};
      sigaction(SIGSEGV, &action, NULL);
    }
}

NOINLINE static void *touch(void *unused) {
  if (!sigsetjmp(escape, 1)) *FIRST = 1;
  return NULL;
}

/* The buffer covers the dead signal frame, and leaves it as it was. */
NOINLINE static void abort_below_a_buffer(void) {
  char buffer[1 << 15];
  __asm__ volatile("" : : "r"(buffer) : "memory");
  abort();
}

NOINLINE static int overflow(volatile char *outer) {
  volatile char frame[256];
  frame[0] = *outer;
  return overflow(frame) + frame[0];
}

static void *race(void *unused) {
  pthread_barrier_wait(&barrier);
  *FIRST = 1;
  return NULL;
}

static void *spin(void *unused) {
  pthread_barrier_wait(&barrier);
  for (;;) __asm__ volatile("");
}

static void *outlive(void *main_thread) {
  pthread_join((pthread_t)main_thread, NULL);
  return touch(NULL);
}

static void *execute(void *unused) {
  execl(arguments[0], arguments[0], "touch", NULL);
  return NULL;
}

static void forbid_getppid(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code});
}

static pthread_t start(void *(*body)(void *), int count) {
  pthread_t thread;
  while (count--) pthread_create(&thread, NULL, body, (void *)pthread_self());
  return thread;
}

/* Usage: faults ACTION [HANDLER [alternate]] */
int main(int count, char **words) {
#define ACTION(name) if (!strcmp(words[1], name))
  arguments = words;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
  pthread_barrier_init(&barrier, NULL, 4);
  if (count > 2) handle(words[2], count > 3);
  ACTION("touch") touch(NULL);
  ACTION("touch-then-abort") { touch(NULL); abort_below_a_buffer(); }
  ACTION("touch-in-thread") pthread_join(start(touch, 1), NULL);
  ACTION("touch-after-main") { start(outlive, 1); pthread_exit(NULL); }
  ACTION("touch-after-exec") pthread_join(start(execute, 1), NULL);
  ACTION("touch-while-busy") { start(spin, 3); race(NULL); }
  ACTION("race") { start(race, 3); race(NULL); }
  ACTION("overflow") return overflow("");
  ACTION("bus") return *(volatile char *)mmap(0, 1, PROT_READ, MAP_SHARED, memfd_create("", 0), 0);
  ACTION("illegal") __builtin_trap();
  ACTION("divide") return 100 / (count - 2);
  ACTION("abort") abort();
  ACTION("breakpoint") __asm__ volatile("int3");
  ACTION("seccomp") { start(spin, 3); pthread_barrier_wait(&barrier); forbid_getppid(); getppid(); }
  ACTION("ignored") { signal(SIGABRT, SIG_IGN); raise(SIGABRT); }
  ACTION("terminated") raise(SIGTERM);
  return 0;
}
