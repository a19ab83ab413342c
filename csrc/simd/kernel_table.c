/* Fills in the table of kernels (kernels.h) for one instruction set. dispatch.c chooses among the tables. */
#include "kernels.h"

#define QUOTE(word) #word
#define NAME_OF(isa) QUOTE(isa)
#define ENTRY(result, name, parameters) PR_KERNEL(name),

const PrKernels PR_KERNEL(kernels) = {NAME_OF(PR_ISA), PR_ALL_KERNELS(ENTRY)};
