/* Leaks nothing, and aborts if it has an argument. */
#include <stdlib.h>

int main(int count, char **words) {
  if (count > 1) abort();
  return 0;
}
