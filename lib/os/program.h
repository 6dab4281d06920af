/* The start and the end of the command's process. */
#ifndef VXP_OS_PROGRAM_H
#define VXP_OS_PROGRAM_H

/* The first thing that main() does. From then on the arguments are as a POSIX shell gives them, the
 * standard streams take bytes as they are, and a limit on a file's size is a write error. */
void os_start_program(int *argc, char ***argv);

/* Has `clean_up` run if Ctrl-C or the like ends the process. It must be fit for a signal's handler.
 */
void os_before_termination(void (*clean_up)(void));

#endif
