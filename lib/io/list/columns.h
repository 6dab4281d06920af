/* The columns of a list's file: which there are, in what order, and their values. */
#ifndef VXP_IO_LIST_COLUMNS_H
#define VXP_IO_LIST_COLUMNS_H

#include "table.h"

typedef enum column_rule {
    FROM_ROW,
    FROM_INPUT,
    FROM_NOTHING,
    FROM_FRAME,
    FROM_CHANNEL,
    FROM_SEARCH, /* which of the file's searches, from 1; or 0 if the file is one search */
    FROM_POSITION,
    FROM_STORED_POSITION, /* as programs see it that know nothing of inverted rows */
    FROM_MICROMETRES,
    FROM_CENTRE, /* the stored position, in angstroms from the middle */
    FROM_WORLD,
    FROM_VALUE,
    FROM_FURTHER
} column_rule;

typedef struct column_origin {
    column_rule rule;
    int which; /* axis, or further column */
} column_origin;

typedef struct list_columns {
    vxp_list_options options;
    vxp_list_source source;
    name_text micrograph, tomogram; /* for a STAR file */
    int count;
    table_column *columns;
    column_origin *origins;
} list_columns;

/* `list` starts zeroed but for its options. Release it after a failure too. */
outcome columns_start(list_columns *list, const vxp_list_source *source);

/* Tells of any column that the format's readers will miss. */
void columns_warn(const list_columns *list);

/* Call one of these once for a source. Counts have `further` as label and count, and no position.
 */
outcome columns_choose(list_columns *list, const vxp_named_array *further, int count);
outcome columns_choose_for_counts(list_columns *list, const vxp_named_array *further, int count);

/* A peak's value in a column that is not one of the further ones. */
double columns_value(const list_columns *list, int column, int64_t row, int64_t frame,
                     const vxp_peak *peak);

void columns_release(list_columns *list);

#endif
