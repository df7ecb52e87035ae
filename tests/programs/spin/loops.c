/* Native loops that never end, and others that only look so. spinning.py calls them by ctypes. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define LOOP __attribute__((noipa))
#define FOREVER (1UL << 62)

struct node {
  long kind;
  struct node *next;
  const char *name;
  unsigned visits;
};

volatile long sink;
volatile int flag;

static void say(const char *text) {
  if (write(1, text, strlen(text)) < 0) _exit(1);
}

static void ready(void) { say("{}\n"); }

/* Two nodes that lead into a cycle of `length`. It says where the cycle's first nodes are. */
LOOP static struct node *lasso(int length) {
  struct node *nodes = calloc(length + 2, sizeof *nodes);
  for (int i = 0; i < length + 2; i++) {
    nodes[i] = (struct node){2 + i % 2 * 2, nodes + (i == length + 1 ? 2 : i + 1), "some name", 0};
  }
  char line[200];
  snprintf(line, sizeof line, "{\"first\": \"%p\", \"second\": \"%p\", \"length\": %d}\n",
           (void *)(nodes + 2), (void *)nodes[2].next, length);
  say(line);
  return nodes;
}

/* Hangs. */

LOOP struct node *find_kind(struct node *node, long kind) {
  while (node && node->kind != kind) node = node->next;
  return node;
}

void list(void) { sink = (long)find_kind(lasso(3), 1); }
void self_link(void) { sink = (long)find_kind(lasso(1), 1); }
void long_list(void) { sink = (long)find_kind(lasso(100000), 1); }

LOOP long record_stack(struct node *node, long *out, long most) {
  long depth = 0, wraps = 0, at = 0;
  for (; node; node = node->next) {
    if (depth < most) out[depth] = node->kind;
    out[at++] = depth++;
    if (at == most) at = 0, wraps++;
    node->visits++;
  }
  return wraps;
}

void counting(void) {
  static long out[100];
  sink = record_stack(lasso(7), out, 100);
}

LOOP struct node *find_name(struct node *node, const char *name) {
  while (node && strcmp(node->name, name) != 0) node = node->next;
  return node;
}

void names(void) { sink = (long)find_name(lasso(5), "some other name"); }

/* A profiler's walk, whose limit counts only the nodes that it records. */
LOOP int sample_stack(struct node *node, const char **out, int most) {
  int depth = 0;
  for (; node && depth < most; node = node->next) {
    if (node->kind == 1) out[depth++] = node->name;
  }
  return depth;
}

void on_profile(int number) {
  const char *out[64];
  sink = sample_stack(lasso(4), out, 64) + number;
}

void handler(void) {
  signal(SIGPROF, on_profile);
  raise(SIGPROF);
  sink++;
}

LOOP long skip_records(const unsigned char *bytes, long size) {
  long at = 0;
  while (at < size) at += bytes[at];
  return at;
}

void empty_record(void) {
  unsigned char *bytes = calloc(16, 1);
  bytes[0] = 4;
  ready();
  sink = skip_records(bytes, 16);
}

LOOP void count_bytes(int count) {
  for (volatile unsigned char i = 0; i < count; i++) sink = i;
}

void narrow_counter(void) { ready(), count_bytes(300); }

LOOP unsigned free_slot(const int *table, unsigned mask, unsigned slot) {
  while (table[slot]) slot = (slot + 1) & mask;
  return slot;
}

void full_table(void) {
  int *table = memset(malloc(sizeof(int) << 14), 1, sizeof(int) << 14);
  ready();
  sink = free_slot(table, (1 << 14) - 1, 5);
}

void own_spin_lock(void) {
  static pthread_spinlock_t lock;
  pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
  pthread_spin_lock(&lock);
  ready();
  sink = pthread_spin_lock(&lock);
}

void local_flag(void) {
  volatile int more = 1;
  ready();
  while (more) continue;
}

LOOP float step_to(float end) {
  float x = 16777000;
  while (x < end) x += 1;
  return x;
}

void stuck_float(void) { ready(), sink = step_to(1e9f); }

/* This is a hang only where no thread is left to set the flag. */
LOOP void await_flag(void) {
  ready();
  while (!flag) continue;
}

/* Work. */

void in_registers(void) {
  ready();
  for (unsigned long x = 1; x != 0;) {
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    __asm__ volatile("" : "+r"(x));
  }
}

void in_vectors(void) {
  ready();
  __asm__ volatile(
      "pxor %%xmm0, %%xmm0; pcmpeqd %%xmm1, %%xmm1\n"
      "1: psubq %%xmm1, %%xmm0; jmp 1b" ::
          : "xmm0", "xmm1");
}

LOOP double sum_to(double end) {
  double x = 0;
  while (x < end) x += 1;
  return x;
}

void in_doubles(void) { ready(), sink = sum_to(1e15); }

void in_memory(void) {
  ready();
  __asm__ volatile("1: incq %0; jnz 1b" : "+m"(sink));
}

LOOP long chase(struct node *node, unsigned long steps) {
  while (node && steps--) node = node->next;
  return (long)node;
}

void bounded_walk(void) { sink = chase(lasso(3), FOREVER); }

LOOP long go_round(struct node *first, unsigned long laps) {
  long sum = 0;
  for (struct node *node = first; node; node = node->next) {
    sum += node->kind;
    if (node == first && --laps == 0) break;
  }
  return sum;
}

void counted_laps(void) { sink = go_round(lasso(1000) + 2, FOREVER); }

void endless_work(void) {
  for (struct node *node = lasso(3); !flag; node = node->next) node->visits++;
}

/* Waits. */

void poll_ring(void) {
  struct node *node = lasso(3);
  while (*(volatile unsigned *)&node->visits == 0) node = node->next;
}

void shared_memory(void) {
  volatile int *word = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ready();
  while (!*word) continue;
}

void until_time(void) {
  struct timespec now;
  time_t end = time(0) + 1000;
  ready();
  do clock_gettime(CLOCK_REALTIME, &now);
  while (now.tv_sec < end);
}

static void set_flag(int number) { flag = number; }

void until_signal(void) {
  signal(SIGUSR1, set_flag);
  await_flag();
}

static void *set_later(void *word) {
  sleep(1000);
  *(volatile int *)word = 1;
  return 0;
}

void until_thread(void) {
  pthread_t thread;
  volatile int done = 0;
  pthread_create(&thread, 0, set_later, (void *)&done);
  ready();
  while (!done) continue;
}

static void *await_work(void *unused) {
  ready();
  while (!flag) __builtin_ia32_pause();
  return unused;
}

void idle_worker(void) {
  pthread_t thread;
  pthread_create(&thread, 0, await_work, 0);
  pthread_join(thread, 0);
}
