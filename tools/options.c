#include "options.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

#include "text.h"

#define MOST_OPTIONS 64

static outcome refuse(const command_option *option, const char *text, const char *expected)
{
    return MISUSE(NULL, "--%s takes %s, not \"%.100s\"", option->name, expected, text);
}

outcome option_flag(const command_option *option, const char *text, void *field)
{
    (void)option;
    (void)text;
    *(bool *)field = true;
    return DONE;
}

outcome option_text(const command_option *option, const char *text, void *field)
{
    *(const char **)field = text;
    return text[0] != '\0' ? DONE : refuse(option, text, "a name");
}

outcome option_choice(const command_option *option, const char *text, void *field)
{
    const char *word = option->argument;
    for (int place = 0; *word != '\0'; place++) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0) {
            *(int *)field = place;
            return DONE;
        }
        word += length + (word[length] == '|');
    }
    return refuse(option, text, option->argument);
}

outcome option_count(const command_option *option, const char *text, void *field)
{
    return parse_count(text, field) ? DONE : refuse(option, text, "a whole number, 0 or more");
}

outcome option_real(const command_option *option, const char *text, void *field)
{
    return parse_real(text, field) ? DONE : refuse(option, text, "a number such as 60 or -1.5e3");
}

static bool scan_whole(const char **text, double *value)
{
    int64_t count = 0;
    const bool scanned = scan_count(text, &count);
    *value = (double)count;
    return scanned;
}

static bool scan_length(const char **text, double *value)
{
    return scan_real(text, value) && isfinite(*value) && *value >= 0;
}

static bool scan_axes(const char **text, bool (*scan)(const char **, double *), per_axis *axes)
{
    *axes = (per_axis){0};
    while (axes->count < 3 && scan(text, &axes->values[axes->count++])) {
        if (**text != ',')
            return true;
        ++*text;
    }
    return false;
}

outcome option_counts(const command_option *option, const char *text, void *field)
{
    const char *rest = text;
    if (!scan_axes(&rest, scan_whole, field) || *rest != '\0')
        return refuse(option, text, "whole numbers, 0 or more, such as 2 or 1,4,4");
    return DONE;
}

outcome option_lengths(const command_option *option, const char *text, void *field)
{
    per_axis *lengths = field;
    const char *unit = text;
    if (!scan_axes(&unit, scan_length, lengths) || (*unit != '\0' && to_micrometres(1, unit) == 0))
        return refuse(option, text, "lengths such as 0.5, 250A, 150nm or 0.35,0.15,0.15um");
    lengths->in_micrometres = *unit != '\0';
    for (int i = 0; lengths->in_micrometres && i < lengths->count; i++)
        lengths->values[i] = to_micrometres(lengths->values[i], unit);
    return DONE;
}

outcome per_axis_spread(const char *name, const per_axis *given, int axes, vxp_double3 *values)
{
    if (given->count > 1 && given->count != axes)
        return MISUSE(NULL, "--%s has %d numbers, but this search has %d axes: give one, or %s",
                      name, given->count, axes, axes == 3 ? "z,y,x" : "y,x");
    double *const members[] = {&values->z, &values->y, &values->x};
    for (int axis = 0; given->count > 0 && axis < axes; axis++)
        *members[3 - axes + axis] = given->values[given->count > 1 ? axis : 0];
    return DONE;
}

typedef struct getopt_tables {
    char letters[2 * MOST_OPTIONS + 3];
    struct option names[MOST_OPTIONS + 1];
} getopt_tables;

static void make_getopt_tables(const command_option *table, getopt_tables *tables)
{
    /* Operands come back in their place, and a missing value differs from an unknown option. */
    *tables = (getopt_tables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int i = 0; i < MOST_OPTIONS && table[i].name != NULL; i++) {
        const bool has_value = table[i].argument != NULL;
        tables->names[i] =
            (struct option){table[i].name, has_value ? required_argument : no_argument, NULL, 0};
        if (table[i].letter != 0)
            *letter++ = table[i].letter;
        if (table[i].letter != 0 && has_value)
            *letter++ = ':';
    }
}

/* getopt_long() also takes the start of a name, which a new option could change the meaning of. */
static const command_option *find_option(const command_option *table, int letter, const char *word)
{
    for (const command_option *option = table; option->name != NULL; option++)
        if (letter != 0 ? option->letter == letter
                        : strlen(option->name) == strcspn(word + 2, "=") &&
                              strncmp(option->name, word + 2, strlen(option->name)) == 0)
            return option;
    return NULL;
}

static outcome take_operand(const char *command, const char *word, const char **operand)
{
    if (*operand != NULL)
        return MISUSE(NULL, "%s takes one name, but \"%s\" follows \"%s\"", command, word,
                      *operand);
    *operand = word;
    return DONE;
}

outcome options_parse(const command_option *table, int argc, char **argv, void *settings,
                      const char **operand)
{
    getopt_tables tables;
    make_getopt_tables(table, &tables);
    for (;;) {
        const char *word = argv[optind];
        const int found = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (found == -1)
            break;
        if (found == 1) {
            TRY(take_operand(argv[0], word, operand));
            continue;
        }
        if (found == ':')
            return MISUSE(NULL, "%s needs a value", word);
        const command_option *option = find_option(table, found, word);
        if (option == NULL)
            return MISUSE(NULL, "%s has no option %s (see voxpeak --help)", argv[0], word);
        TRY(option->parse(option, optarg, (char *)settings + option->offset));
    }
    for (int i = optind; i < argc; i++)
        TRY(take_operand(argv[0], argv[i], operand));
    return DONE;
}

void options_explain(const command_option *table, FILE *stream)
{
    for (const command_option *option = table; option->name != NULL; option++) {
        int width = option->letter != 0 ? fprintf(stream, "  -%c, ", option->letter)
                                        : fprintf(stream, "  ");
        width += fprintf(stream, "--%s %s", option->name,
                         option->argument != NULL ? option->argument : "");
        fprintf(stream, "%*s%s\n", width < 27 ? 27 - width : 1, "", option->help);
    }
}
