/* The values of options, as people type and paste them. */
#ifndef TOOLS_VALUES_H
#define TOOLS_VALUES_H

#include "options.h"
#include "world.h"

/* One number for all axes, or one for each. */
typedef struct per_axis {
    int count; /* 0 if the option was not given */
    double values[3];
    bool in_micrometres; /* a unit was given, and the values are converted from it */
} per_axis;

/* A number that keeps every bit of a 64-bit integer, as vxp_find_options takes a threshold. */
typedef struct exact_number {
    double nearest, remainder;
} exact_number;

/* The parsers, and the type of the field that each sets. */
option_parser option_flag;    /* bool */
option_parser option_text;    /* const char * */
option_parser option_choice;  /* int: the word's place in `argument`, which reads "a|b|c" */
option_parser option_count;   /* int64_t, 0 or more */
option_parser option_size;    /* int64_t: bytes, from a positive number with K, M, G or T */
option_parser option_real;    /* double */
option_parser option_finite;  /* double */
option_parser option_exact;   /* exact_number */
option_parser option_counts;  /* per_axis */
option_parser option_lengths; /* per_axis: finite and not negative, with or without a unit */
option_parser option_length;  /* the same, with one number */

/* Returns how many whole numbers there are; 0 for anything else, or for more than `most`. */
int parse_count_list(const char *text, int64_t *counts, int most);

typedef struct value_word {
    char text[32];
} value_word;

/* A value without the spaces round it; "" if it is a list. */
value_word plain_word(const char *text);

/* The place of `word` in `choices`, which reads "a|b|c", in either letter case; or -1. */
int find_choice(const char *choices, const char *word);

/* Sets the last `axes` members of *values from the option `name`, if that was given. */
outcome per_axis_spread(const char *name, const per_axis *given, int axes, vxp_double3 *values);

/* The same, in voxels. `spacing` is in micrometres, and 0 where it is not known. A length with a
 * unit needs axes at right angles. */
outcome per_axis_in_voxels(const char *name, const per_axis *given, int axes, vxp_double3 spacing,
                           const vxp_world *world, vxp_double3 *voxels);

#endif
