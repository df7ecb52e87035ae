/* Prints everything that a process inherits. Bytes outside ASCII are escaped. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void show(const char *path, const char *prefix) {
  FILE *file = fopen(path, "r");
  for (char line[256]; fgets(line, sizeof line, file);)
    if (!strncmp(line, prefix, strlen(prefix))) fputs(line, stdout);
  fclose(file);
}

static void show_all(const char *kind, char **strings) {
  for (; *strings; strings++) {
    printf("%s ", kind);
    for (unsigned char *c = (unsigned char *)*strings; *c; c++)
      printf(*c < ' ' || *c > '~' ? "\\x%02x" : "%c", *c);
    puts("");
  }
}

int main(int count, char **words, char **environment) {
  char folder[4096];
  for (int descriptor = 0; descriptor < 400; descriptor++)
    if (fcntl(descriptor, F_GETFD) >= 0)
      printf("descriptor %d %o\n", descriptor, fcntl(descriptor, F_GETFL));
  show_all("argument", words);
  show_all("variable", environment);
  show("/proc/self/status", "Umask");
  show("/proc/self/status", "SigBlk");
  show("/proc/self/status", "SigIgn");
  show("/proc/self/limits", "");
  show("/proc/self/coredump_filter", "");
  printf("folder %s\ngroup %d\n", getcwd(folder, sizeof folder), getpgrp() == getsid(0));
  return 0;
}
