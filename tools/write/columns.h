/* The columns of a list file: which there are, in what order, and their values. */
#ifndef TOOLS_WRITE_COLUMNS_H
#define TOOLS_WRITE_COLUMNS_H

#include "list.h"
#include "star.h"

#define ROWS_AT_ONCE 4096

typedef enum column_source {
    FROM_ROW,
    FROM_FRAME,
    FROM_CHANNEL,
    FROM_SEARCH, /* which of the file's searches, from 1; or 0 if the file is one search */
    FROM_POSITION,
    FROM_STORED_POSITION, /* as programs see it that know nothing of inverted rows */
    FROM_MICROMETRES,
    FROM_CENTRE, /* the stored position, in angstroms from the middle */
    FROM_WORLD,
    FROM_VALUE,
    FROM_LIBRARY
} column_source;

typedef union column_value {
    double real;
    int64_t integer;
    uint64_t natural;
} column_value;

typedef struct list_column {
    const char *name; /* one of the library's lasts only as long as the first list */
    vxp_type type;    /* of the values: VXP_F64, or VXP_I64 or VXP_U64, which it would round */
    column_source source;
    int which;             /* axis, or column of the library's */
    const star_text *text; /* if it is set, a row has this, numbered by its value */
    column_value values[ROWS_AT_ONCE];
} list_column;

typedef struct column_table {
    list_layout layout;
    star_text micrograph, tomogram;
    int count;
    list_column *columns;
    int64_t rows; /* so far */
    vxp_peak peaks[ROWS_AT_ONCE];
    union {
        int32_t integers[ROWS_AT_ONCE];
        uint32_t naturals[ROWS_AT_ONCE];
    } narrow;
    float floats[ROWS_AT_ONCE];
} column_table;

/* `table` starts zeroed. Release it after a failure too. */
outcome columns_start(const list_layout *layout, column_table *table);

/* Call it once, with the first list. The others have the same columns. */
outcome columns_choose(column_table *table, const vxp_peaks *peaks);

/* Sets every column's values to those of the next `count` rows, from peak `first` on. */
outcome columns_fill(column_table *table, vxp_context *context, const vxp_peaks *peaks,
                     int64_t frame, int64_t first, int count);

/* Tells of any column that the format's readers will miss. */
void columns_warn(const column_table *table);

void columns_release(column_table *table);

#endif
