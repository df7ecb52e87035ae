/* Parks two threads in known system calls, says where things are, and waits for a line of input.
 * Then it writes to address 0x18. Each argument that ends in ".so" is loaded, and each that starts
 * with "map:" names a file to map as data. "title" rewrites the
 * command line. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char constant[] = "in the binary alone";
static char changed[32] = "as linked";
static pthread_barrier_t started;
static pid_t worker_id;

static void *work(void *unused) {
  worker_id = gettid();
  pthread_barrier_wait(&started);
  for (;;) {
    pause();
  }
  return unused;
}

static void map(const char *path, int protection, int flags) {
  struct stat status;
  int fd = open(path, O_RDONLY);
  if (fd < 0 || fstat(fd, &status) || mmap(0, status.st_size, protection, flags, fd, 0) == MAP_FAILED) {
    exit(2);
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    size_t length = strlen(argv[i]);
    if (!strncmp(argv[i], "map:", 4)) {
      map(argv[i] + 4, PROT_READ, MAP_PRIVATE);
      map(argv[i] + 4, PROT_READ | PROT_WRITE, MAP_PRIVATE);
      map(argv[i] + 4, PROT_READ, MAP_SHARED);
    } else if (length > 3 && !strcmp(argv[i] + length - 3, ".so") && !dlopen(argv[i], RTLD_NOW)) {
      exit(3);
    } else if (!strcmp(argv[i], "title")) {
      memset(argv[0], 0, argv[i] + length - argv[0]);
      strcpy(argv[0], "worker: idle");
    }
  }
  strcpy(changed, "as written");
  setenv("PWD", "/elsewhere", 1);
  unsetenv("HOME");
  pthread_t worker;
  pthread_barrier_init(&started, 0, 2);
  pthread_create(&worker, 0, work, 0);
  pthread_barrier_wait(&started);
  printf("%d %lu %lu %lu %lu\n", worker_id, pthread_self(), worker, (unsigned long)constant,
         (unsigned long)changed);
  fflush(stdout);
  getchar();
  *(volatile int *)(long)(0x18 + !argc) = 1;
  return 0;
}
