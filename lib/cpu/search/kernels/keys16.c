/* The kernels for 16-bit keys. */
#define KEY_BITS 16
#include "cpu/search/kernels/table.h"
