#include "star.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain(unsigned char character)
{
    return isalnum(character) || strchr("./-_", character) != NULL;
}

/* Readers turn what looks like a number into one, in quotes too, and know keywords by their start.
 */
static bool could_be_mistaken(const char *path)
{
    char *end = NULL;
    (void)strtod(path, &end);
    return *end == '\0' || path[0] == '_' || strncmp(path, "data_", 5) == 0 ||
           strncmp(path, "loop_", 5) == 0;
}

outcome star_quote(const char *path, star_source *source)
{
    *source = (star_source){"", could_be_mistaken(path) ? "./" : "", path};
    for (const char *at = path; *at != '\0'; at++) {
        /* STAR has no escapes, and its readers disagree on quotes within quotes. */
        if (iscntrl((unsigned char)*at) || *at == '"' || *at == '\'')
            return MISUSE(path, "a STAR file cannot hold a name with quotes or control characters: "
                                "rename the file, or search it through a link");
        if (!is_plain((unsigned char)*at))
            source->quote = "\"";
    }
    return DONE;
}

void star_write_header(FILE *stream, const char *const *names, int count)
{
    fputs("data_particles\n\nloop_\n", stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s #%d\n", names[i], i + 1);
    fprintf(stream, "_rlnMicrographName #%d\n", count + 1);
}

void star_end_row(FILE *stream, const star_source *source, int64_t place)
{
    fputs(source->quote, stream);
    if (place > 0)
        fprintf(stream, "%06lld@", (long long)place);
    fprintf(stream, "%s%s%s\n", source->prefix, source->path, source->quote);
}
