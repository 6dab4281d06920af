#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OPTIONS 64
#define HELP_COLUMN 23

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

outcome options_parse_all(const command_option *table, int argc, char **argv, void *settings,
                          operand_list *operands)
{
    operands->words = allocate(argc, sizeof *operands->words);
    if (operands->words == NULL)
        return FAILED;
    getopt_tables tables;
    make_getopt_tables(table, &tables);
    optind = 0; /* starts afresh */
    for (;;) {
        const char *word = argv[optind > 0 ? optind : 1];
        const int found = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (found == -1)
            break;
        if (found == 1) {
            operands->words[operands->count++] = word;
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
        operands->words[operands->count++] = argv[i];
    return DONE;
}

outcome options_parse(const command_option *table, int argc, char **argv, void *settings,
                      const char **operand)
{
    operand_list all = {0};
    outcome result = options_parse_all(table, argc, argv, settings, &all);
    if (result == DONE && all.count > 1)
        result = MISUSE(NULL, "%s takes one name, but \"%s\" follows \"%s\" (see voxpeak --help)",
                        argv[0], all.words[1], all.words[0]);
    if (all.count > 0)
        *operand = all.words[0];
    free(all.words);
    return result;
}

void options_explain(const command_option *table, FILE *stream)
{
    for (const command_option *option = table; option->name != NULL; option++) {
        int width = option->letter != 0 ? fprintf(stream, "  -%c, ", option->letter)
                                        : fprintf(stream, "  ");
        width += fprintf(stream, "--%s %s", option->name,
                         option->argument != NULL ? option->argument : "");
        if (width >= HELP_COLUMN) {
            fputc('\n', stream);
            width = 0;
        }
        fprintf(stream, "%*s%.*s\n", HELP_COLUMN - width, "", (int)strcspn(option->help, "\n"),
                option->help);
    }
}
