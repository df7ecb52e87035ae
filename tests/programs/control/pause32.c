/* A 32-bit program that needs no 32-bit libc: it prints a line and pauses. */
void _start(void) {
  int call = 4;
  __asm__ volatile("int $0x80" : "+a"(call) : "b"(1), "c"("ready\n"), "d"(6) : "memory");
  call = 29;
  __asm__ volatile("int $0x80" : "+a"(call));
}
