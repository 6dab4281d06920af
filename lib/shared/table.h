/* The table of peaks: a list, and further columns beside it. Search and sort kernels see the list
 * alone. table/table.h has what is done with tables. */
#ifndef VXP_SHARED_TABLE_H
#define VXP_SHARED_TABLE_H

#include "shared/buffer.h"

#define VXP_MOST_COLUMNS 32

/* A kind of column, which is known by the address of its one declaration. */
typedef struct vxp_column_kind {
    /* One name, or three for a value along each of z, y and x. Those of a peak lie side by side. */
    const char *names[3];
    vxp_type type;
    bool is_internal; /* and so in no result */
    /* A uint8_t that is not 0 where a rule has made the position final, even for a plateau. */
    bool fixes_position;
} vxp_column_kind;

/* Zeroed, it is empty. All its buffers lie in one memory. */
typedef struct vxp_table {
    vxp_list list;
    int column_count;
    const vxp_column_kind *kinds[VXP_MOST_COLUMNS];
    vxp_buffer columns[VXP_MOST_COLUMNS]; /* past the count, memory for later columns */
} vxp_table;

static inline void vxp_table_release(vxp_table *table)
{
    vxp_list_release(&table->list);
    for (int column = 0; column < VXP_MOST_COLUMNS; column++)
        vxp_buffer_release(&table->columns[column]);
    table->column_count = 0;
}

#endif
