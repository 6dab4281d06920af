#include "quoting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "os/paths.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define LETTERS_AND_DIGITS LETTERS DIGITS
#define QUOTE "\""

/* Quotes, a prefix, a place in a stack and a terminator. */
#define MOST_ADDED_BYTES 32

static name_text text_of(const char *start)
{
    return (name_text){"", "", start, (int)strlen(start)};
}

static bool is_number(const char *text)
{
    char *end = NULL;
    (void)strtod(text, &end);
    return *end == '\0';
}

/* Readers turn what looks like a number into one, and know keywords by their start. */
static bool could_be_mistaken(name_text text)
{
    char start[64];
    snprintf(start, sizeof start, "%.*s", text.length, text.start);
    return is_number(start) || start[0] == '_' || strncmp(start, "data_", 5) == 0 ||
           strncmp(start, "loop_", 5) == 0;
}

/* Some readers take a number for one in quotes too, but no path starts like a number with "./". */
static name_text quote_path(const char *path)
{
    name_text text = text_of(path);
    if (could_be_mistaken(text))
        text.prefix = "./";
    if (path[strspn(path, LETTERS_AND_DIGITS "./-_")] != '\0')
        text.quote = QUOTE;
    return text;
}

/* A name has to match another file's exactly, so it can have no prefix. Warp takes quotes for a
 * part of it, so it has them only where STAR's syntax calls for them. */
static name_text quote_name(name_text text)
{
    if (could_be_mistaken(text) || strcspn(text.start, " #") < (size_t)text.length ||
        strchr("$;[].?", text.start[0]) != NULL)
        text.quote = QUOTE;
    return text;
}

static void drop_ending(name_text *text, const char *ending)
{
    const int length = (int)strlen(ending);
    if (text->length > length &&
        strncasecmp(text->start + text->length - length, ending, (size_t)length) == 0)
        text->length -= length;
}

static void drop_start(name_text *text, int length)
{
    text->start += length;
    text->length -= length;
}

/* The place of the last `mark`, or -1. */
static int find_last(name_text text, char mark)
{
    int place = text.length - 1;
    while (place >= 0 && text.start[place] != mark)
        place--;
    return place;
}

/* RELION calls the tomogram TS_01's reconstruction rec_TS_01.mrc, and template matchers add _scores
 * to the name of what they searched. */
static name_text tomogram_of(const char *path)
{
    name_text text = text_of(path);
    while (text.length > 1 && os_is_separator(path[text.length - 1]))
        text.length--;
    int start = text.length;
    while (start > 0 && !os_is_separator(path[start - 1]))
        start--;
    drop_start(&text, start);
    drop_ending(&text, ".gz");
    if (find_last(text, '.') > 0)
        text.length = find_last(text, '.');
    drop_ending(&text, "_scores");
    if (text.length > 4 && strncmp(text.start, "rec_", 4) == 0)
        drop_start(&text, 4);
    return text;
}

outcome star_choose_names(const char *path, const char *name, name_text *micrograph,
                          name_text *tomogram)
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

size_t name_size(const name_text *text)
{
    return 2 * (size_t)text->length + MOST_ADDED_BYTES;
}

char *name_put(char *end, const name_text *text, int64_t place)
{
    end = stpcpy(end, text->quote);
    if (place > 0)
        end += snprintf(end, MOST_ADDED_BYTES, "%06lld@", (long long)place);
    end = stpcpy(end, text->prefix);
    for (int i = 0; i < text->length; i++) {
        if (text->start[i] == '"')
            *end++ = '"';
        *end++ = text->start[i];
    }
    return stpcpy(end, text->quote);
}

/* Spreadsheets start a formula with one of several marks, which some languages have in full width
 * too. */
static bool starts_with_a_mark(const char *path)
{
    const bool is_ascii = (unsigned char)path[0] < 0x80;
    return is_ascii ? strchr(LETTERS_AND_DIGITS OS_SEPARATORS "._", path[0]) == NULL
                    : strncmp(path, "\xEF\xBC", 2) == 0;
}

/* Such as 2024-05-01, 12:30, 5% and MAR1. None of them has a file's extension. */
static bool could_be_a_date(const char *path)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    const char *dot = strrchr(path, '.');
    if (dot != NULL && strspn(dot + 1, LETTERS) > 0)
        return false;
    const size_t word = strspn(path, LETTERS);
    for (size_t i = 0; word >= 3 && i < sizeof months / sizeof *months; i++)
        if (strncasecmp(path, months[i], word) == 0)
            return true;
    return strspn(path, DIGITS) > 0;
}

static bool is_a_value(const char *path)
{
    static const char *const words[] = {"true", "false", "na", "n/a", "null", "none"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(path, words[i]) == 0)
            return true;
    return is_number(path) || could_be_a_date(path);
}

/* As RFC 4180 has it, which readers follow for tabs too. Where a decimal takes a comma,
 * spreadsheets split lines at semicolons. */
static const char *csv_quote(const char *text)
{
    return strpbrk(text, ",;\t\"\r\n") != NULL ? QUOTE : "";
}

name_text csv_path(const char *path)
{
    name_text text = text_of(path);
    text.quote = csv_quote(path);
    if (starts_with_a_mark(path) || is_a_value(path))
        text.prefix = "./";
    return text;
}

void csv_write_label(FILE *stream, const char *name)
{
    const char *quote = csv_quote(name);
    fputs(quote, stream);
    for (; *name != '\0'; name++) {
        if (*name == '"')
            fputc('"', stream);
        fputc(*name, stream);
    }
    fputs(quote, stream);
}
