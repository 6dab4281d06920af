/* What each public function does round its work: it keeps the reports, and reads and writes numbers
 * in the C locale, whichever the program has set. */
#ifndef VXP_IO_CALL_H
#define VXP_IO_CALL_H

#include "report.h"

#include "os/c_locale.h"

/* Starts zeroed. */
typedef struct line_list {
    char **lines;
    int64_t count, room;
} line_list;

typedef struct public_call {
    report_log log;
    report_log *outer_log;
    os_locale locale;
    line_list *warnings;
    char fault[LONGEST_REPORT];
} public_call;

/* Warnings are added to `warnings`, unless that is NULL. */
void call_begin(public_call *call, line_list *warnings);

/* After a failure, call_last_fault() has the cause. */
vxp_status call_end(public_call *call, outcome result);

/* This thread's, in LONGEST_REPORT bytes. */
char *call_last_fault(void);

/* For a struct that starts with its size. */
outcome call_check_size(const char *name, uint64_t given, size_t own);

void lines_release(line_list *list);

#endif
