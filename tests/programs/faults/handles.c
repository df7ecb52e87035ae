/* A plain library for ctypes. Copies of it also stand in for libraries that are loaded twice. */
#include <stdlib.h>

struct handle {
  long *count;
};

static long *counter;

/* Large, so that it is mapped far above 4 GB even in an interpreter whose heap is not. */
struct handle *handle_open(void) {
  struct handle *handle = calloc(1, 1 << 20);
  counter = calloc(1, sizeof *counter);
  handle->count = counter;
  return handle;
}

long handle_count(struct handle *handle) { return *handle->count; }

/* Works only in the copy that opened the handle. */
long handle_touch(struct handle *handle) { return ++*counter; }

const char *handle_name(void) { return "handle"; }
