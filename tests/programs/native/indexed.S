/*
 * DWARF 5 that GCC does not write: the indexed forms that clang uses, no .debug_aranges, and a
 * function whose name is in a supplementary file, as after dwz. With -DSUPPLEMENT it is that file.
 */
#define SUPPLEMENT_ID 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88

/* gdb 13 knows only the LEB128 form of an index into the addresses. */
#ifdef FIXED_INDEXES
#define ADDRX1 0x29
#define ADDRX2 0x2a
#define TWO_BYTES(index) .short index
#else
#define ADDRX1 0x1b
#define ADDRX2 0x1b
#define TWO_BYTES(index) .byte 0x80 | index, 0
#endif

.section .note.GNU-stack, "", @progbits

#ifdef SUPPLEMENT

.section .debug_abbrev
  .byte 1, 0x3c, 1, 0, 0                    /* partial unit */
  .byte 2, 0x2e, 0, 0x03, 0x0e, 0x20, 0x0b, 0, 0 /* subprogram: name, inline */
  .byte 0

.section .debug_info
  .long 2f - 1f
1:.short 5
  .byte 3, 8
  .long 0
  .byte 1
  .byte 2                                   /* at offset 13 */
  .long 0
  .byte 1
  .byte 0
2:

.section .debug_str
  .asciz "shared_step"

#else

.file 0 "/src" "indexed.c"
.file 1 "indexed.c"
.file 2 "include/steps.h"

.text
.globl fault
.type fault, @function
fault:
.Lstart:
  .cfi_startproc
  .loc 1 10
  xor %eax, %eax
.Louter:
  .loc 2 20
  nop
.Linner:
  .loc 2 30
  nop
  movl $1, (%rax)
.Lafter:
  .loc 1 12
  ret
  .cfi_endproc
.Lend:
.size fault, . - fault

.section .debug_abbrev
  /* unit: language, name (strx1), comp_dir (strx2), lines, low_pc (addrx), high_pc, three bases */
  .byte 1, 0x11, 1, 0x13, 0x0b, 0x03, 0x25, 0x1b, 0x26, 0x10, 0x17, 0x11, 0x1b, 0x12, 0x06
  .byte 0x72, 0x17, 0x73, 0x17, 0x74, 0x17, 0, 0
  /* abstract subprogram: name (strx3), inline */
  .byte 2, 0x2e, 0, 0x03, 0x27, 0x20, 0x0b, 0, 0
  /* subprogram: name (strx), low_pc (addrx1), high_pc */
  .byte 3, 0x2e, 1, 0x03, 0x1a, 0x11, ADDRX1, 0x12, 0x06, 0, 0
  /* inlined call: origin, ranges (rnglistx), file (implicit), line */
  .byte 4, 0x1d, 1, 0x31, 0x13, 0x55, 0x23, 0x58, 0x21, 1, 0x59, 0x0b, 0, 0
  /* inlined call: origin (GNU_ref_alt), low_pc (addrx2), high_pc, file, line */
  .byte 5, 0x1d, 0, 0x31, 0xa0, 0x3e, 0x11, ADDRX2, 0x12, 0x06, 0x58, 0x0b, 0x59, 0x0b, 0, 0
  .byte 0

.section .debug_info
.Lunit:
  .long 2f - 1f
1:.short 5
  .byte 1, 8
  .long 0
  .byte 1, 0x1d, 0
  .short 1
  .long 0
  .byte 0
  .long .Lend - .Lstart, .Lstrings, .Laddresses, .Lranges
.Lstep:
  .byte 2, 2, 0, 0, 1
  .byte 3, 3, 0
  .long .Lend - .Lstart
  .byte 4
  .long .Lstep - .Lunit
  .byte 0, 11
  .byte 5
  .long 13
  TWO_BYTES(2)
  .long .Lafter - .Linner
  .byte 2, 21
  .byte 0, 0, 0
2:

.section .debug_str
.Lname: .asciz "indexed.c"
.Lfolder: .asciz "/src"
.Lstep_name: .asciz "own_step"
.Lfault_name: .asciz "fault"

.section .debug_str_offsets
  .long 2f - 1f
1:.short 5, 0
.Lstrings:
  .long .Lname, .Lfolder, .Lstep_name, .Lfault_name
2:

.section .debug_addr
  .long 2f - 1f
1:.short 5
  .byte 8, 0
.Laddresses:
  .quad .Lstart, .Louter, .Linner
2:

.section .debug_rnglists
  .long 2f - 1f
1:.short 5
  .byte 8, 0
  .long 1
.Lranges:
  .long 4
  .byte 3, 1, 1                             /* startx_length */
  .byte 1, 2                                /* base_addressx */
  .byte 4, 0                                /* offset_pair */
  .uleb128 .Lafter - .Linner
  .byte 0
2:

.section .gnu_debugaltlink
  .asciz "shared.debug"
  .byte SUPPLEMENT_ID

#endif
