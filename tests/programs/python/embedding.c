/* What the programs beside it cannot do from Python. */
#include <Python.h>
#include <stdio.h>
#include <stdlib.h>

static PyObject *run_in_new_interpreter(PyObject *self, PyObject *args) {
  const char *code;
  int own_gil;
  if (!PyArg_ParseTuple(args, "si", &code, &own_gil)) return NULL;
  PyThreadState *outer = PyThreadState_Get();
#if PY_VERSION_HEX >= 0x030c0000
  PyThreadState *inner;
  PyInterpreterConfig config = {
      .check_multi_interp_extensions = 1,
      .gil = own_gil ? PyInterpreterConfig_OWN_GIL : PyInterpreterConfig_SHARED_GIL,
  };
  if (PyStatus_Exception(Py_NewInterpreterFromConfig(&inner, &config))) abort();
#else
  if (Py_NewInterpreter() == NULL) abort();
#endif
  PyRun_SimpleString(code);
  PyThreadState_Swap(outer);
  Py_RETURN_NONE;
}

static void announce_and_wait(void) {
  puts("{}");
  fflush(stdout);
  getchar();
}

static PyObject *wait_at_exit(PyObject *self, PyObject *args) {
  atexit(announce_and_wait);
  Py_RETURN_NONE;
}

static PyObject *list_of_wild_pointer(PyObject *self, PyObject *args) {
  PyObject *list = PyList_New(1);
  PyList_SET_ITEM(list, 0, (PyObject *)0x1000);
  return list;
}

static PyMethodDef methods[] = {
    {"run_in_new_interpreter", run_in_new_interpreter, METH_VARARGS, NULL},
    {"wait_at_exit", wait_at_exit, METH_NOARGS, NULL},
    {"list_of_wild_pointer", list_of_wild_pointer, METH_NOARGS, NULL},
    {NULL},
};

#if PY_MAJOR_VERSION == 2
PyMODINIT_FUNC initembedding(void) { Py_InitModule("embedding", methods); }
#else
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "embedding", NULL, -1, methods};

PyMODINIT_FUNC PyInit_embedding(void) {
  PyObject *created = PyModule_Create(&module);
#ifdef Py_GIL_DISABLED
  PyUnstable_Module_SetGIL(created, Py_MOD_GIL_NOT_USED);
#endif
  return created;
}
#endif
