/* The kernels for 64-bit keys. */
#define KEY_BITS 64
#include "cpu/search/kernels/table.h"
