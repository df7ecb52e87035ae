/* Uses of the C API with no thread state or no interpreter, and crashes that only look like them. */
#include "module.h"

#include <pthread.h>
#include <semaphore.h>

static long *volatile missing;
static PyObject *cache;
static pthread_t late;
static sem_t wake;
static volatile long sink;

static void in_thread(void *(*work)(void *)) {
  pthread_t thread;
  Py_BEGIN_ALLOW_THREADS
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  Py_END_ALLOW_THREADS
}

FUNCTION(error_without_gil) {
  Py_BEGIN_ALLOW_THREADS
  PyErr_SetString(PyExc_ValueError, "bad row");
  Py_END_ALLOW_THREADS
  return NULL;
}

FUNCTION(state_without_gil) {
  Py_BEGIN_ALLOW_THREADS
  sink = (long)PyThreadState_Get();
  Py_END_ALLOW_THREADS
  Py_RETURN_NONE;
}

FUNCTION(return_without_gil) {
  Py_INCREF(Py_None);
  PyEval_SaveThread();
  return Py_None;
}

static void *report(void *unused) {
  PyErr_SetString(PyExc_ValueError, "bad row");
  return NULL;
}

FUNCTION(foreign_thread) {
  in_thread(report);
  Py_RETURN_NONE;
}

static void *read_null(void *unused) { return (void *)*missing; }

FUNCTION(foreign_thread_null) {
  in_thread(read_null);
  Py_RETURN_NONE;
}

static void *pass_null(void *unused) {
  PyGILState_STATE state = PyGILState_Ensure();
  Py_XDECREF(PyObject_GetAttrString((PyObject *)missing, "rows"));
  PyGILState_Release(state);
  return NULL;
}

FUNCTION(foreign_thread_with_gil) {
#if PY_VERSION_HEX < 0x03070000
  PyEval_InitThreads();
#endif
  in_thread(pass_null);
  Py_RETURN_NONE;
}

static void *reverse(void *list) {
  /* With no GIL, on a list so long that the call is still under way when the other thread dies. */
  sem_post(&wake);
  for (;;) {
    PyList_Reverse(list);
  }
}

FUNCTION(start_racing_thread) {
  PyObject *list = PyList_New(20000000);
  sem_init(&wake, 0, 0);
  pthread_create(&late, NULL, reverse, list);
  sem_wait(&wake);
  return list;
}

static void drop_cache(void) {
  Py_DECREF(cache);
  sink++;
}

FUNCTION(decref_at_exit) {
  cache = PyDict_New();
  atexit(drop_cache);
  Py_RETURN_NONE;
}

static void *call_back(void *unused) {
  sem_wait(&wake);
  PyGILState_Release(PyGILState_Ensure());
  return NULL;
}

static void join_late(void) {
  sem_post(&wake);
  pthread_join(late, NULL);
}

FUNCTION(thread_at_exit) {
  sem_init(&wake, 0, 0);
  pthread_create(&late, NULL, call_back, NULL);
  atexit(join_late);
  Py_RETURN_NONE;
}

static void flush_log(void) { sink = *missing; }

FUNCTION(null_at_exit) {
  atexit(flush_log);
  Py_RETURN_NONE;
}

FUNCTION(correct) {
  Py_BEGIN_ALLOW_THREADS
  PyGILState_STATE state = PyGILState_Ensure();
  Py_XDECREF(PyLong_FromLong(1000));
  PyGILState_Release(state);
  Py_END_ALLOW_THREADS
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {ENTRY(error_without_gil),
                                ENTRY(state_without_gil),
                                ENTRY(return_without_gil),
                                ENTRY(foreign_thread),
                                ENTRY(foreign_thread_null),
                                ENTRY(foreign_thread_with_gil),
                                ENTRY(start_racing_thread),
                                ENTRY(decref_at_exit),
                                ENTRY(thread_at_exit),
                                ENTRY(null_at_exit),
                                ENTRY(correct),
                                {NULL}};

MODULE(states, methods)
