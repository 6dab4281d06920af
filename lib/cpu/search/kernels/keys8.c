/* The kernels for 8-bit keys. */
#define KEY_BITS 8
#include "cpu/search/kernels/table.h"
