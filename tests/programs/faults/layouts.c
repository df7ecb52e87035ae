/* Reads a struct whose layout changes between minor versions. It is sound in its own. */
#include "module.h"

FUNCTION(code_name) {
  PyObject *code = Py_CompileString("1", "table.py", Py_eval_input);
  PyObject *name = ((PyCodeObject *)code)->co_linetable;
  return PyLong_FromLong(Py_TYPE(name)->tp_name[0]);
}

static PyMethodDef methods[] = {ENTRY(code_name), {NULL}};

MODULE(layouts, methods)
