#include "star.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define QUOTE "\""

/* Quotes, a prefix, a place in a stack and a terminator. */
#define MOST_ADDED_BYTES 32

static star_text text_of(const char *start)
{
    return (star_text){"", "", start, (int)strlen(start)};
}

/* Readers turn what looks like a number into one, and know keywords by their start. */
static bool could_be_mistaken(star_text text)
{
    char start[64];
    snprintf(start, sizeof start, "%.*s", text.length, text.start);
    char *end = NULL;
    (void)strtod(start, &end);
    return *end == '\0' || start[0] == '_' || strncmp(start, "data_", 5) == 0 ||
           strncmp(start, "loop_", 5) == 0;
}

/* Some readers take a number for one in quotes too, but no path starts like a number with "./". */
static star_text quote_path(const char *path)
{
    star_text text = text_of(path);
    if (could_be_mistaken(text))
        text.prefix = "./";
    if (path[strspn(path, LETTERS_AND_DIGITS "./-_")] != '\0')
        text.quote = QUOTE;
    return text;
}

/* A name has to match another file's exactly, so it can have no prefix. Warp takes quotes for a
 * part of it, so it has them only where STAR's syntax calls for them. */
static star_text quote_name(star_text text)
{
    if (could_be_mistaken(text) || strcspn(text.start, " #") < (size_t)text.length ||
        strchr("$;[].?", text.start[0]) != NULL)
        text.quote = QUOTE;
    return text;
}

static void drop_ending(star_text *text, const char *ending)
{
    const int length = (int)strlen(ending);
    if (text->length > length &&
        strncasecmp(text->start + text->length - length, ending, (size_t)length) == 0)
        text->length -= length;
}

static void drop_start(star_text *text, int length)
{
    text->start += length;
    text->length -= length;
}

/* The place of the last `mark`, or -1. */
static int find_last(star_text text, char mark)
{
    int place = text.length - 1;
    while (place >= 0 && text.start[place] != mark)
        place--;
    return place;
}

/* RELION calls the tomogram TS_01's reconstruction rec_TS_01.mrc, and template matchers add _scores
 * to the name of what they searched. */
static star_text tomogram_of(const char *path)
{
    star_text text = text_of(path);
    while (text.length > 1 && path[text.length - 1] == '/')
        text.length--;
    drop_start(&text, find_last(text, '/') + 1);
    drop_ending(&text, ".gz");
    if (find_last(text, '.') > 0)
        text.length = find_last(text, '.');
    drop_ending(&text, "_scores");
    if (text.length > 4 && strncmp(text.start, "rec_", 4) == 0)
        drop_start(&text, 4);
    return text;
}

outcome star_choose_names(const char *path, const char *name, star_text *micrograph,
                          star_text *tomogram)
{
    /* STAR has no escapes, and its readers disagree on quotes within quotes. */
    for (const char *at = name != NULL ? name : path; *at != '\0'; at++)
        if (iscntrl((unsigned char)*at) || *at == '"' || *at == '\'')
            return MISUSE(name != NULL ? NULL : path,
                          "a STAR file cannot hold a name with quotes or control characters: give "
                          "--name one without");
    *tomogram = quote_name(name != NULL ? text_of(name) : tomogram_of(path));
    *micrograph = name != NULL ? *tomogram : quote_path(path);
    return DONE;
}

void star_begin_loop(FILE *stream)
{
    fputs("data_particles\n\nloop_\n", stream);
}

/* RELION and Warp carry along columns that they do not know. A label cannot be quoted, so other
 * characters are written as in a URL, which keeps different names apart. */
void star_write_label(FILE *stream, const char *name, bool is_relions, int number)
{
    fputs(is_relions ? "_" : "_voxpeak_", stream);
    for (; *name != '\0'; name++)
        fprintf(stream, strchr(LETTERS_AND_DIGITS "_", *name) != NULL ? "%c" : "%%%02X",
                (unsigned char)*name);
    fprintf(stream, " #%d\n", number);
}

size_t star_text_size(const star_text *text)
{
    return (size_t)text->length + MOST_ADDED_BYTES;
}

char *star_put_text(char *end, const star_text *text, int64_t place)
{
    end = stpcpy(end, text->quote);
    if (place > 0)
        end += snprintf(end, MOST_ADDED_BYTES, "%06lld@", (long long)place);
    end = stpcpy(end, text->prefix);
    memcpy(end, text->start, (size_t)text->length);
    return stpcpy(end + text->length, text->quote);
}
