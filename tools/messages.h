/* The command's messages, each one line on standard error. */
#ifndef TOOLS_MESSAGES_H
#define TOOLS_MESSAGES_H

#include "report.h"

/* Prints this thread's reports from now on, and the next fault even if there has been one. Each
 * line starts with the name of `input`, unless that is NULL. */
void messages_start(const char *input);

#endif
