/* A library that is linked against a Python of its own, and takes it for the one that runs. */
#include <Python.h>

int plugin_run(void) { return PyImport_AddModule("__main__") != NULL; }
