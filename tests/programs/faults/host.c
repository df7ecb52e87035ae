/* host SCENE: a program with libpython linked in, whose own bugs are not the interpreter's. */
#include <Python.h>
#include <pthread.h>

static long *volatile missing;
static const char *scene;

static int is(const char *name) { return strcmp(scene, name) == 0; }

__attribute__((noinline)) static void *read_setting(void *unused) { return (void *)*missing; }

int main(int count, char **arguments) {
  scene = arguments[1];
  if (is("own-before")) {
    return read_setting(NULL) != NULL;
  }
  Py_Initialize();
  PyObject *cache = PyDict_New();
  PyThreadState *state = PyEval_SaveThread();
  if (is("own-thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, read_setting, NULL);
    pthread_join(thread, NULL);
  } else if (is("api-released")) {
    PyErr_SetString(PyExc_ValueError, "bad row");
  }
  if (!is("finalize-released")) {
    PyEval_RestoreThread(state);
  }
  Py_Finalize();
  if (is("api-after")) {
    Py_DECREF(cache);
  }
  return is("own-after") && read_setting(NULL) != NULL;
}
