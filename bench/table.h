/* The printed results: for each piece of work a line of times, and under it a line of ratios. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "bench.h"

#define MOST_COLUMNS 16

typedef struct cell {
    char heading[24];
    double ms;       /* NaN for a wrong result */
    double baseline; /* the time that the ratio is to */
} cell;

typedef struct row {
    char work[48];
    const char *headings_name; /* what the columns vary, such as "radius" */
    const char *baseline_name; /* such as "floor" */
    const char *unit;          /* of the cells, if not ms */
    double floor_ms;           /* 0 for none */
    int count;
    cell cells[MOST_COLUMNS];
} row;

/* Adds a column to a row. */
cell *add_cell(row *measured, const char *heading, double ms, double baseline);

/* Headings are printed whenever they change. */
void print_row(const backend *on, const row *measured);

/* A line that starts a part of the table. */
__attribute__((format(printf, 1, 2))) void print_remark(const char *format, ...);

/* Returns the exit status, which a wrong result makes a failure. */
int finish_table(void);

#endif
