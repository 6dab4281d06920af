/* The printed results: for each piece of work a line of times, and under it a line of ratios. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "bench.h"

#define MOST_COLUMNS 16

/* The highest ratios that meet the first target and the later one; 0 for none. */
typedef struct targets {
    double first, then;
} targets;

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
    targets wanted;
    int count;
    cell cells[MOST_COLUMNS];
} row;

/* Headings are printed whenever they change. */
void print_row(const backend *on, const row *measured);

/* A line that starts a part of the table. */
__attribute__((format(printf, 1, 2))) void print_remark(const char *format, ...);

/* Prints the tally, and returns the exit status. A missed target is no failure. */
int finish_table(void);

#endif
