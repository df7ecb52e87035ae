/* A library that links a whole runtime into itself. */
void Py_Initialize(void);

void start(void) { Py_Initialize(); }
