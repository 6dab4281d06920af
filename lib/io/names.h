/* What the names of a folder's files say of their places. A name is a row of words, which are runs
 * of digits and of other characters in turn. */
#ifndef VXP_IO_NAMES_H
#define VXP_IO_NAMES_H

#include "axes.h"

/* Beside T, C, Z and UNNAMED. */
#define OTHER_AXIS 'P' /* stage positions, wells and the like, or a label in doubt */
#define WORD_AXIS 'W'  /* the names differ in a word, not in a number */

typedef struct name_difference {
    int place;                /* in words; INT_MAX if the names are alike */
    const char *left, *right; /* the words, in the two names */
    char axis;                /* that the text ahead of them stands for */
} name_difference;

/* Cuts off the extension, and takes out a GUID, whose digits ImageXpress puts against a number. */
void name_trim(char *name);

/* Orders two words: numbers by their values, and others whatever their letter case. */
int name_compare_words(const char *left, const char *right);

name_difference name_first_difference(const char *left, const char *right);

/* From the number at `left` to the one at `right`, which is higher. */
int64_t name_step(const char *left, const char *right);

/* Whether two names go on to differ in a way that shows them to be no neighbours along the axis of
 * their first difference, as 01_DAPI and 02_GFP do. */
bool name_differs_further(const char *left, name_difference first);

#endif
