/* Two builds, with and without -DREBUILT, differ in a way that leaves the first page the same. */
#ifdef REBUILT
#define ORDER second, first
#define TEXT "build two"
#else
#define ORDER first, second
#define TEXT "build one"
#endif

static int first(void) { return 1; }
static int second(void) { return 2; }

#ifdef POINTERS
/* Enough relocations to push those of the table off the first page. */
int (*const table[])(void) = {[0 ... 169] = first, ORDER};
const char filler[3 * 4096] = "filler";
#else
int (*const table[])(void) = {first, second};
const char text[] = TEXT;
#endif

void crash(void) { *(volatile int *)(long)table[0]() = 0; }
