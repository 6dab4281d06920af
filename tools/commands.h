/* The commands. argv[0] is the command's own name. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include <time.h>

#include "report.h"

outcome command_find(int argc, char **argv);
outcome command_info(int argc, char **argv);
outcome command_demo(int argc, char **argv);

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
