/* The kernels for 32-bit keys. */
#define KEY_BITS 32
#include "cpu/search/kernels/table.h"
