/* A fault within two inlined calls, in a static function that lies between two exported ones. */
#include <string.h>

volatile int *volatile nowhere;
static volatile long counters[4];

void before(void) { counters[0]++; }

static inline __attribute__((always_inline)) void store(int value) {
  *nowhere = value; /* line: store */
}

static inline __attribute__((always_inline)) void store_twice(int value) {
  store(value + counters[1]); /* line: store_twice */
  store(value + counters[2]);
}

static __attribute__((noinline)) void hidden(int value, int unused) {
  (void)unused;
  store_twice(value); /* line: hidden */
  counters[3]++;
}

size_t measure(const char *text) { return strlen(text) + 1; }

void fault(void) {
  hidden(7, 0); /* line: fault */
  counters[0]++;
}
