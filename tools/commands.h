/* The commands. argv[0] is the command's own name. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "report.h"

outcome command_find(int argc, char **argv);
outcome command_info(int argc, char **argv);
outcome command_demo(int argc, char **argv);

#endif
