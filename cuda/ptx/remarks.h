// What a script's hooks know of a module and its PTX does not say. They follow it as comments, `//gridlens KEY VALUE`,
// whose values have C's escapes:
//
//   library      it is a library's own, and not the user's
//   path         the user's file that its lines are in
//   source       the CUDA C++ that it was compiled from, with each line at its number in that file
//   definitions  the -D options that it was compiled with, one a line
//   folders      likewise for -I
//   standard     its -std
//   language     "python" for a kernel that Numba compiled, which is then the module's only one, and also has:
//   name         the function's
//   parameters   NAME:TYPE:COUNT for each, with PTX's types. A pointer is to COUNT of TYPE; any other has a COUNT of 0
//   variables    NAME:TYPE:COUNT:SYMBOL:EXTENTS for each shared array
//   subscripts   ARRAY:AXIS for each NUMBER of the marks below. ARRAY is as the source has it, or empty
//   unoptimised  its PTX with no optimising and with remarks of its own, which stands for a compile with -G
//
// In such a kernel each subscript, once a negative one has been counted from the end, passes through a mark. Compilers
// never write `hs`, and drop the mark along with an access that they drop:
//
//   setp.hs.u64 outside, INDEX, LENGTH;  selp.u32 unused, NUMBER, 0, outside;  mov.b64 RESULT, INDEX;
//
// The unoptimised PTX is only for the CPU executor, and has two statements of its own in place of DWARF:
//
//   .function;                          the function is the user's, and the present line is its `def`
//   .variable ROLE "NAME" TYPE VALUE;   it now has this value. ROLE is `local`, `parameter`, or `fixed` for a global or
//                                       the length of an axis. TYPE is s64, u64, f32, f64, or pred for a bool in 64
//                                       bits
#pragma once

#include "cuda/ptx/lowering.h"

// Where they start, or the end of the text.
const char *remarks_start(const Blob *ptx);

char *remark_value(const Blob *ptx, const char *key); // NULL for none; to g_free()

// The ARRAY and the AXIS of a subscript's mark; the first to g_free().
char *remark_subscript(const Blob *ptx, uint64_t number, uint32_t *axis);

// Sets the kernel's language and whose it is. True if that has also described its parameters and variables.
bool remarks_describe(Lowering *lowering);
