#include "table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char headings[512];
    int rows, wrong;
} table;

static bool is_tsv(void)
{
    return strcmp(argument("format", ""), "tsv") == 0;
}

void print_remark(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    printf(is_tsv() ? "# " : "\n");
    vprintf(format, values);
    printf("\n");
    va_end(values);
    table.headings[0] = '\0';
}

cell *add_cell(row *measured, const char *heading, double ms, double baseline)
{
    cell *column = &measured->cells[measured->count++];
    *column = (cell){.ms = ms, .baseline = baseline};
    (void)snprintf(column->heading, sizeof column->heading, "%s", heading);
    return column;
}

static void print_headings(const row *measured)
{
    char line[sizeof table.headings];
    int length = snprintf(line, sizeof line, "%-28s%8s %8s", "", "floor", measured->headings_name);
    for (int i = 0; i < measured->count; i++)
        length += snprintf(line + length, sizeof line - (size_t)length, " %7s",
                           measured->cells[i].heading);
    if (strcmp(line, table.headings) != 0)
        printf("%s   worst\n", line);
    memcpy(table.headings, line, sizeof line);
}

static void print_number(double number, int decimals)
{
    if (isnan(number))
        printf(" %7s", "WRONG");
    else
        printf(" %7.*f", decimals, number);
}

static void print_time(double ms)
{
    print_number(ms, ms < 10 ? 3 : 1);
}

static void print_ratios(const row *measured)
{
    printf("%36s x %6s", "", measured->baseline_name);
    double worst = 0;
    for (int i = 0; i < measured->count; i++) {
        const double ratio = measured->cells[i].ms / measured->cells[i].baseline;
        worst = isnan(ratio) || ratio > worst ? ratio : worst;
        print_number(ratio, 2);
    }
    print_number(worst, 2);
    printf("\n");
}

void print_row(const backend *on, const row *measured)
{
    table.rows++;
    for (int i = 0; i < measured->count; i++) {
        const cell *one = &measured->cells[i];
        table.wrong += isnan(one->ms) != 0;
        if (is_tsv())
            printf("%s\t%s\t%s\t%.4f\t%.4f\n", on->name, measured->work, one->heading, one->ms,
                   one->baseline);
    }
    if (is_tsv())
        return;
    print_headings(measured);
    printf("%-28s", measured->work);
    if (measured->floor_ms == 0)
        printf(" %7s", "-");
    else
        print_time(measured->floor_ms);
    printf(" %8s", measured->unit != NULL ? measured->unit : "ms");
    for (int i = 0; i < measured->count; i++)
        print_time(measured->cells[i].ms);
    printf("\n");
    print_ratios(measured);
}

int finish_table(void)
{
    if (table.rows == 0)
        fail("the arguments select no case");
    if (table.wrong > 0)
        print_remark("%d wrong results", table.wrong);
    return table.wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
