/* The parent of a vfork cannot stop until its child has gone, which takes a line of input. */
#include <unistd.h>

int main(void) {
  if (vfork() == 0) {
    char line;
    write(1, "ready\n", 6);
    read(0, &line, 1);
    _exit(0);
  }
  write(1, "done\n", 5);
  return 0;
}
