/* Runs single instructions on seeded inputs, and prints what the CPU made of each.

   A line is the text, a tab, the code, a tab, and the state before and after: rax, rcx, rdx, the
   flags, xmm0 and xmm1. */
#include <stdio.h>
#include <string.h>

struct state {
  unsigned long word[8];
};

static unsigned long seed = 88172645463325252UL;

static unsigned long any(void) {
  static const unsigned long edges[] = {
      0, 1, 2, 7, 31, 32, 63, 0x7f, 0x80, 0xff, 0x7fff, 0x7fffffff, 0x80000000, 0xffffffff, -1UL,
      -2UL, 1UL << 63, ~(1UL << 63), 0x3ff8000000000000, 0x4b800000, 0x0061006200006364};
  seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
  return seed >> 8 & 1 ? seed : edges[(seed >> 16) % (sizeof edges / sizeof *edges)];
}

/* Which of two NaNs comes out is not specified for Java, so no input has one. */
static unsigned long number(void) { return any() & ~0x0010000000800000; }

static struct state input(void) {
  return (struct state){{any(), any(), any(), any() & 0x8c5, number(), any(), number(), any()}};
}

static void print(const char *text, const unsigned char *code, const unsigned char *end,
                  struct state before, struct state after) {
  printf("%s\t", text);
  while (code < end) printf("%02x", *code++);
  for (int i = 0; i < 16; i++) printf("\t%lx", (i < 8 ? before : after).word[i % 8]);
  printf("\n");
}

#define RUN(text)                                                                        \
  for (int i = 0; i < 60; i++) {                                                         \
    struct state before = input(), s = before;                                           \
    const unsigned char *code, *end;                                                     \
    __asm__ volatile(                                                                    \
        "mov (%2), %%rax; mov 8(%2), %%rcx; mov 16(%2), %%rdx; push 24(%2); popf\n"      \
        "movups 32(%2), %%xmm0; movups 48(%2), %%xmm1\n"                                 \
        ".intel_syntax noprefix\n 8: " text "\n 9: .att_syntax\n"                        \
        "mov %%rax, (%2); mov %%rcx, 8(%2); mov %%rdx, 16(%2); pushf; pop 24(%2)\n"      \
        "movups %%xmm0, 32(%2); movups %%xmm1, 48(%2); lea 8b(%%rip), %0; lea 9b(%%rip), %1" \
        : "=&r"(code), "=&r"(end)                                                        \
        : "r"(&s)                                                                        \
        : "rax", "rcx", "rdx", "xmm0", "xmm1", "cc", "memory");                          \
    print(text, code, end, before, s);                                                   \
  }

#define SIZES(op) RUN(op " rax, rcx") RUN(op " eax, ecx") RUN(op " ax, cx")
#define BINARY(op) SIZES(op) RUN(op " ah, cl") RUN(op " rax, -3") RUN(op " eax, eax")
#define UNARY(op) RUN(op " rcx") RUN(op " ecx") RUN(op " cx") RUN(op " cl")
#define SHIFT(op) RUN(op " rax, cl") RUN(op " eax, cl") RUN(op " ax, 3") RUN(op " al, 1")
#define CONDITION(cc) RUN("set" cc " al") RUN("setn" cc " al") RUN("cmov" cc " eax, ecx")
#define VECTOR(op) RUN(op " xmm0, xmm1")
#define SCALAR(op) VECTOR(op "ss") VECTOR(op "sd")

int main(void) {
  BINARY("add") BINARY("adc") BINARY("sub") BINARY("sbb") BINARY("cmp") BINARY("mov")
  BINARY("and") BINARY("or") BINARY("xor") BINARY("test")
  UNARY("inc") UNARY("dec") UNARY("neg") UNARY("not") UNARY("mul") UNARY("imul")
  SHIFT("shl") SHIFT("shr") SHIFT("sar") SHIFT("rol") SHIFT("ror")
  SIZES("imul") SIZES("xchg") SIZES("xadd") SIZES("bt") SIZES("bsf")
  CONDITION("o") CONDITION("b") CONDITION("e") CONDITION("be")
  CONDITION("s") CONDITION("p") CONDITION("l") CONDITION("le")
  RUN("imul eax, ecx, -7") RUN("cmpxchg rcx, rdx") RUN("cmpxchg cx, dx")
  RUN("movzx eax, ch") RUN("movsx rax, cx") RUN("movsxd rax, ecx") RUN("lea eax, [rcx+rdx*4-9]")
  RUN("cwde") RUN("cdqe") RUN("cdq") RUN("cqo")
  RUN("xor edx, edx; or rcx, 1; div rcx") RUN("xor edx, edx; or ecx, 1; div ecx")
  RUN("cqo; or rcx, 2; and rcx, -2; idiv rcx") RUN("cdq; or ecx, 2; and ecx, -2; idiv ecx")
  SCALAR("add") SCALAR("sub") SCALAR("mul") SCALAR("comi") SCALAR("ucomi") SCALAR("mov")
  VECTOR("cvtss2sd") VECTOR("cvtsd2ss") VECTOR("movq") VECTOR("movaps") VECTOR("punpcklqdq")
  VECTOR("pxor") VECTOR("pand") VECTOR("pandn") VECTOR("por") VECTOR("pminub") VECTOR("pcmpeqb")
  RUN("cvtsi2sd xmm0, eax") RUN("cvtsi2ss xmm0, rax") RUN("pmovmskb eax, xmm1")
  RUN("movd xmm0, eax") RUN("movq rax, xmm1") RUN("movd eax, xmm1") RUN("pxor xmm0, xmm0")
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    RUN("tzcnt eax, ecx") RUN("bzhi eax, ecx, edx") RUN("sarx eax, ecx, edx")
    RUN("shlx rax, rcx, rdx") RUN("shrx eax, ecx, edx") RUN("vpandn xmm0, xmm1, xmm0")
    RUN("vsubsd xmm0, xmm1, xmm0")
  }
}
