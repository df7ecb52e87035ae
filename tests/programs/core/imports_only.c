/* A library that exports nothing, so that its GNU hash table is empty. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void announce(void) { puts(getenv("GREETING")); }
