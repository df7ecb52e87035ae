/* Subtypes of property, whose deallocator untracks with no check, and how they may go wrong. */
#include "module.h"

static long *volatile missing;

static void untrack_twice(PyObject *self) {
  PyObject_GC_UnTrack(self);
  PyProperty_Type.tp_dealloc(self);
}

static void track_again(PyObject *self) {
  PyObject_GC_UnTrack(self);
  PyObject_GC_Track(self);
  PyProperty_Type.tp_dealloc(self);
}

static void write_null(PyObject *self) {
  PyObject_GC_UnTrack(self);
  *missing = 0;
}

static PyTypeObject field = {PyVarObject_HEAD_INIT(NULL, 0) "untrack.Field"};

static PyObject *make(destructor dealloc) {
  field.tp_base = &PyProperty_Type;
  field.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE;
  field.tp_dealloc = dealloc;
  PyType_Ready(&field);
  return PyType_GenericAlloc(&field, 0);
}

FUNCTION(twice) { return make(untrack_twice); }

FUNCTION(correct) { return make(track_again); }

FUNCTION(null_in_dealloc) { return make(write_null); }

/* The interpreter's own deallocator meets a null field just after it has untracked the object. */
FUNCTION(null_in_base_dealloc) {
  PyObject *slice = PySlice_New(NULL, NULL, NULL);
  ((PySliceObject *)slice)->step = NULL;
  return slice;
}

static PyMethodDef methods[] = {
    ENTRY(twice), ENTRY(correct), ENTRY(null_in_dealloc), ENTRY(null_in_base_dealloc), {NULL}};

MODULE(untrack, methods)
