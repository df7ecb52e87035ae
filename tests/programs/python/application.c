/* application CODE [LIBRARY]: embeds Python, linked to it or, with -DLOAD, loading LIBRARY. */
#include <dlfcn.h>

#ifdef LOAD
int main(int argc, char **argv) {
  void *library = dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL);
  ((void (*)(void))dlsym(library, "Py_Initialize"))();
  return ((int (*)(const char *, void *))dlsym(library, "PyRun_SimpleStringFlags"))(argv[1], 0);
}
#else
void Py_Initialize(void);
int PyRun_SimpleStringFlags(const char *, void *);

/* Using a library's variables makes the linker move them here, by copy relocations. */
extern char PyType_Type[], PyDict_Type[], STATE[];
char *volatile used;

int main(int argc, char **argv) {
  used = PyType_Type;
  used = PyDict_Type;
  used = STATE;
  Py_Initialize();
  return PyRun_SimpleStringFlags(argv[1], 0);
}
#endif
