// SPDX-License-Identifier: GPL-2.0
#include "specimens.h"

#ifdef __x86_64__
/* One of each form. */
#define INSTRUCTIONS \
	"push %rbp", "add %ecx, %eax", "lea 0x1234567(%rdi), %rax", "mov 8(%rsp,%r9,4), %r10d", \
	"mov 0x100(,%rax,8), %rax", "movw $0x1234, 1(%rip)", "movabs $0x1122334455667788, %rdx", \
	"movabs 0x1122334455667788, %al", "testb $1, (%rdi)", "notb (%rdi)", "testl $1, 4(%rdi)", \
	"negl 4(%rdi)", "imul $3, %eax, %eax", "cmp $0x12345, %eax", "enter $16, $0", "ret $8", \
	"call .", "{disp32} jne .", "jmp .", "endbr64", "syscall", "lock cmpxchg %rsi, (%rdi)", \
	"pshufb %xmm1, %xmm2", "palignr $4, 16(%rsi), %xmm1", "pshufd $0, %xmm0, %xmm0", \
	"vzeroupper", "vpcmpeqb (%rdi), %ymm0, %ymm1", "vinserti128 $1, %xmm9, %ymm1, %ymm8", \
	"vpternlogd $0xde, 64(%rsi), %zmm17, %zmm18", "vpbroadcastb %esi, %zmm16", "fldz"
#else
#define INSTRUCTIONS "mov x0, x1", "ret"
#endif

#define TEXT_OF(...) #__VA_ARGS__
#define LIST_OF(...) TEXT_OF(__VA_ARGS__)

asm(".global unwound, bare, starts, starts_end\n"
	".pushsection .rodata; starts: .byte 0; .popsection\n"
	".pushsection .text\n"
	"unwound: .cfi_startproc\n"
	".irp one, " LIST_OF(INSTRUCTIONS) "\n"
	"\\one\n"
	"1: .pushsection .rodata; .byte 1b - unwound; .popsection\n"
	".endr\n"
	".cfi_endproc\n"
	".pushsection .rodata; starts_end: .popsection\n"
	".balign 16\n"
	"bare: .irp one, " LIST_OF(INSTRUCTIONS) "\n"
	"\\one\n"
	".endr\n"
#ifdef __aarch64__
	".global in_an_atomic\n"
	"ldxr x1, [x0]; in_an_atomic: add x1, x1, #1; stxr w2, x1, [x0]\n"
#endif
	".popsection");
