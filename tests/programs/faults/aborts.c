/* Deaths by abort. */
#include "module.h"

#undef NDEBUG
#include <assert.h>
#include <signal.h>

static char *volatile block;
static char *volatile neighbour;
static volatile size_t length = 64;

FUNCTION(double_free) {
  block = malloc(48);
  free(block);
  free(block);
  Py_RETURN_NONE;
}

FUNCTION(free_interior) {
  block = calloc(1, 64);
  block += 8;
  free(block);
  Py_RETURN_NONE;
}

FUNCTION(overrun_block) {
  /* Larger than any block that is free, so that the two are cut from the top in turn. */
  block = malloc(100000);
  neighbour = malloc(100000);
  memset(block, 0x41, 100000 + length);
  free(block);
  Py_RETURN_NONE;
}

FUNCTION(failed_assert) {
  assert(length < 10);
  Py_RETURN_NONE;
}

__attribute__((stack_protect)) KEEP static void fill(void) {
  char row[16];
  block = row;
  memset(block, 'x', length);
}

FUNCTION(smash_stack) {
  fill();
  Py_RETURN_NONE;
}

FUNCTION(fatal) { Py_FatalError("the index is out of date"); }

FUNCTION(fatal_built) {
  char message[64];
  snprintf(message, sizeof message, "row %zu is out of date", length);
  Py_FatalError(message);
}

FUNCTION(fatal_without_gil) {
  PyEval_SaveThread();
  Py_FatalError("the index is out of date");
}

FUNCTION(plain_abort) { abort(); }

static void on_alarm(int number) { abort(); }

/* A handler that crashes is the bug, and not what it interrupted. */
FUNCTION(abort_in_handler) {
  signal(SIGALRM, on_alarm);
  raise(SIGALRM);
  Py_RETURN_NONE;
}

/* Here the handler only reports a fault. */
FUNCTION(abort_after_fault) {
  signal(SIGSEGV, on_alarm);
  return PyLong_FromLong(*block);
}

static PyMethodDef methods[] = {
    ENTRY(double_free), ENTRY(free_interior),    ENTRY(overrun_block),     ENTRY(failed_assert),
    ENTRY(smash_stack), ENTRY(fatal),            ENTRY(fatal_built),       ENTRY(fatal_without_gil),
    ENTRY(plain_abort), ENTRY(abort_in_handler), ENTRY(abort_after_fault), {NULL}};

MODULE(aborts, methods)
