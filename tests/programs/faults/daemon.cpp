// A daemon thread that takes the GIL back in a destructor, after finalisation has begun.
#include "module.h"

#include <semaphore.h>
#include <unistd.h>

static sem_t started, wake;

struct Unlocked {
  PyThreadState *state = PyEval_SaveThread();
  ~Unlocked() { PyEval_RestoreThread(state); }
};

FUNCTION(work) {
  {
    Unlocked unlocked;
    sem_post(&started);
    sem_wait(&wake);
  }
  Py_RETURN_NONE;
}

FUNCTION(await_start) {
  {
    Unlocked unlocked;
    sem_wait(&started);
  }
  Py_RETURN_NONE;
}

FUNCTION(wake_and_linger) {
  Unlocked unlocked;
  sem_post(&wake);
  pause();
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {ENTRY(work), ENTRY(await_start), ENTRY(wake_and_linger), {nullptr}};

MODULE(daemon, methods)
