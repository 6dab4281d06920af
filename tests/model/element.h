/* The tests' own view of elements and of packed host arrays. An element travels as its bits. */
#ifndef TESTS_ELEMENT_H
#define TESTS_ELEMENT_H

#include <float.h>

#include <voxpeak/voxpeak.h>

#include "model/grid.h"

VXP_BEGIN_DECLS

/* Holds every element of every type exactly, 64-bit integers too. */
typedef long double exact;

#if LDBL_MANT_DIG < 64
#error "the tests need a long double with 64 bits of precision; configure --without-check"
#endif

bool is_float_type(vxp_type type);
exact element_value(vxp_type type, uint64_t bits);

/* Ranks number a type's values from the lowest, 0, to the highest: for floats, from -infinity
 * through -0 and +0 to +infinity. */
uint64_t highest_rank(vxp_type type);
uint64_t element_of_rank(vxp_type type, uint64_t rank);

/* The rank of the highest value that is at most `value`; 0 if there is none. */
uint64_t rank_of_value(vxp_type type, exact value);

/* The element of that rank, except that NaN and -0 stay themselves in a float type. */
uint64_t element_of_value(vxp_type type, exact value);

/* A NaN of a float type, with a sign and payload taken from `bits`. */
uint64_t nan_element(vxp_type type, uint64_t bits);

/* A zeroed, packed host array, whose data is for free(). */
vxp_array new_array(vxp_type type, int axes, const int64_t *shape);

int64_t element_count(const vxp_array *array);
uint64_t get_element(const vxp_array *packed, int64_t index);
void set_element(const vxp_array *packed, int64_t index, uint64_t bits);
exact get_value(const vxp_array *packed, int64_t index);

/* The last `axes` sides of an array, with 1 for the others. */
vxp_int3 last_sides(const vxp_array *array, int axes);

VXP_END_DECLS

#endif
