/* Command lines, read and explained from a table of options. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <stdio.h>

#include "report.h"

typedef struct command_option command_option;

/* Stores what `text` says in `field`, or reports why it cannot. */
typedef outcome option_parser(const command_option *option, const char *text, void *field);

/* A table ends with a row that has no name. tools/manual.awk knows the members by their order. */
struct command_option {
    const char *name;
    char letter;          /* of the short form, or 0 */
    const char *argument; /* as --help shows it; NULL for a flag */
    option_parser *parse;
    size_t offset;    /* of the field, in the command's settings */
    const char *help; /* one line for --help; the man page has any further lines too */
};

/* The arguments that are no options. Starts zeroed. */
typedef struct operand_list {
    const char **words; /* for free(), after a failure too */
    int count;
} operand_list;

/* Reads the options after the command's name, argv[0], into `settings`. */
outcome options_parse_all(const command_option *table, int argc, char **argv, void *settings,
                          operand_list *operands);

/* The same for a command that takes at most one operand. *operand is left alone if there is none.
 */
outcome options_parse(const command_option *table, int argc, char **argv, void *settings,
                      const char **operand);

void options_explain(const command_option *table, FILE *stream);

#endif
