/* What the faulting extensions share, on every Python from 2.7 on. */
#include <Python.h>

#define KEEP __attribute__((noinline, noclone))

/* Defines a function of the module that takes no arguments. */
#define FUNCTION(name) static PyObject *name(PyObject *self, PyObject *unused)
#define ENTRY(name) {#name, name, METH_NOARGS, NULL}

#ifdef Py_GIL_DISABLED
#define WITHOUT_GIL(module) PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED)
#else
#define WITHOUT_GIL(module) (void)0
#endif

#if PY_MAJOR_VERSION == 2
#define MODULE(name, methods) \
  PyMODINIT_FUNC init##name(void) { Py_InitModule(#name, methods); }
#else
#define MODULE(name, methods)                                                       \
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, #name, NULL, -1, methods}; \
  PyMODINIT_FUNC PyInit_##name(void) {                                              \
    PyObject *module = PyModule_Create(&definition);                                \
    WITHOUT_GIL(module);                                                            \
    return module;                                                                  \
  }
#endif
