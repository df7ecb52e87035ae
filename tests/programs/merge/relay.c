/* Calls back into Python, and is still on the stack meanwhile. */
#include "../faults/module.h"

static PyObject *call(PyObject *self, PyObject *function) {
  Py_XDECREF(PyObject_CallObject(function, NULL));
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"call", call, METH_O, NULL}, {NULL}};

MODULE(relay, methods)
