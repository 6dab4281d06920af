/* Command lines, read and explained from a table of options. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <stdio.h>

#include "report.h"

typedef struct command_option command_option;

/* Stores what `text` says in `field`, or reports why it cannot. */
typedef outcome option_parser(const command_option *option, const char *text, void *field);

/* A table ends with a row that has no name. */
struct command_option {
    const char *name;
    char letter;          /* of the short form, or 0 */
    const char *argument; /* as --help shows it; NULL for a flag */
    option_parser *parse;
    size_t offset; /* of the field, in the command's settings */
    const char *help;
};

/* One number for all axes, or one for each. */
typedef struct per_axis {
    int count; /* 0 if the option was not given */
    double values[3];
    bool in_micrometres; /* a unit was given, and the values are converted from it */
} per_axis;

/* The parsers, and the type of the field that each sets. */
option_parser option_flag;    /* bool */
option_parser option_text;    /* const char * */
option_parser option_choice;  /* int: the word's place in `argument`, which reads "a|b|c" */
option_parser option_count;   /* int64_t, 0 or more */
option_parser option_real;    /* double */
option_parser option_counts;  /* per_axis */
option_parser option_lengths; /* per_axis: finite and not negative, with or without a unit */

/* Reads the options after the command's name, argv[0], into `settings`. A command takes at most one
 * other argument, and *operand is left alone if there is none. */
outcome options_parse(const command_option *table, int argc, char **argv, void *settings,
                      const char **operand);

void options_explain(const command_option *table, FILE *stream);

/* Sets the last `axes` members of *values from the option `name`, if that was given. */
outcome per_axis_spread(const char *name, const per_axis *given, int axes, vxp_double3 *values);

#endif
