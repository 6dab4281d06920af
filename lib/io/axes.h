/* Lists of axes: those that a file has, and those that the user says it has. */
#ifndef VXP_IO_AXES_H
#define VXP_IO_AXES_H

#include "report.h"
#include "text.h"

#define MOST_AXES 64
#define UNNAMED 'Q'

/* Slowest first. Starts zeroed. */
typedef struct axis_list {
    int count;
    char letters[MOST_AXES + 1];
    int64_t lengths[MOST_AXES]; /* 0 where the user has left it to the file */
} axis_list;

/* The list must have room. */
void axes_append(axis_list *axes, char letter, int64_t length);

/* The letter for an axis's name, such as "time" or "Z", of this length; or UNNAMED. */
char axes_letter_of(const char *name, size_t length);

/* Without those of length 1. */
axis_list axes_squeezed(const axis_list *axes);

/* Without those that are UNNAMED. */
axis_list axes_named(const axis_list *axes);

/* The lengths, with commas between them. */
axes_text axes_shape(const axis_list *axes);

/* Fails for an array whose file does not say what its axes are. */
outcome axes_are_in_doubt(const char *path, const axis_list *axes);

/* Reads text such as "TYX" or "TZ5C2YX", and says whether it was such: the letters T, C, Z, Y and
 * X, none twice and the last two always, each with or without its length. */
bool axes_parse(const char *text, axis_list *axes);

/* Finds the lengths of the `given` axes in an array with the `stored` ones, whose letters are
 * ignored. They match one to one, or else those ahead of Y share out the planes anew. */
outcome axes_fit(const char *path, const axis_list *given, const axis_list *stored,
                 axis_list *fitted);

/* Gives the `given` letters to the axes of an array in chunks, whose planes cannot be shared out
 * anew. Axes of length 1 that are left over become UNNAMED. */
outcome axes_rename(const char *path, const axis_list *given, axis_list *axes);

#endif
