/* A table as a file of one of the lists' formats. Its rows come in parts, each with its columns. */
#ifndef VXP_IO_LIST_TABLE_H
#define VXP_IO_LIST_TABLE_H

#include <stdio.h>
#include <voxpeak/list.h>

#include "quoting.h"
#include "text.h"

typedef union table_value {
    double real;
    int64_t integer;
    uint64_t natural;
} table_value;

/* What holds each value of a type exactly. */
static inline vxp_type table_type(vxp_type type)
{
    return type == VXP_I64 || type == VXP_U64 ? type : VXP_F64;
}

typedef struct table_column {
    const char *name;
    vxp_type type;   /* a table_type() */
    bool is_relions; /* a STAR file has its name as it is */
    bool is_place;   /* so a part that lacks it has 0 there, and not NaN */
    bool counts_slices;
    name_text text; /* if its `start` is set, a row has this, numbered by its value */
} table_column;

typedef struct table_part {
    table_column *columns; /* with the texts that they point to, in one allocation */
    int count;
    int64_t input;
    int64_t rows;
} table_part;

typedef struct table_file {
    FILE *stream;
    const char *name; /* for messages */
    vxp_list_format format;
    FILE *spool; /* for the values of rows that are held back; or NULL */
    table_part *parts;
    int64_t count, room;
    int64_t rows;
    char *line;
    char buffer[1 << 16]; /* for `stream`, whose own takes a system call for every few rows */
} table_file;

/* `table` starts zeroed. Release it after a failure too. It keeps options->name. */
outcome table_open(int descriptor, const vxp_list_options *options, table_file *table);

/* Copies the columns. `subject` is for a message, if they cannot join those of other parts. */
outcome table_begin_part(table_file *table, const char *subject, int64_t input,
                         const table_column *columns, int count);

/* Adds rows to the last part, one row's values after another's. */
outcome table_add(table_file *table, const table_value *values, int64_t rows);

/* Takes back the last parts, as long as they are of this input. */
outcome table_drop(table_file *table, int64_t input);

outcome table_flush(const table_file *table);
outcome table_finish(table_file *table);
void table_release(table_file *table);

#endif
