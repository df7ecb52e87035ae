/* Reads a struct whose layout changes between minor versions. It is sound in its own. */
#include "module.h"

#include <frameobject.h>

FUNCTION(caller_line) {
#if PY_VERSION_HEX < 0x030b0000
  return PyLong_FromLong(PyThreadState_Get()->frame->f_code->co_firstlineno);
#else
  return PyLong_FromLong(PyFrame_GetLineNumber(PyEval_GetFrame()));
#endif
}

static PyMethodDef methods[] = {ENTRY(caller_line), {NULL}};

MODULE(layouts, methods)
