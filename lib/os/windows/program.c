#include "os/program.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "os/windows/wide.h"

/* The C library's, which no header declares. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expands_wildcards,
                   int *start);

static UINT callers_code_page;
static void (*last_work)(void);

/* The console outlives the program. */
static void restore_console(void)
{
    (void)fflush(NULL);
    SetConsoleOutputCP(callers_code_page);
}

/* It runs on a thread of its own. After FALSE, Windows ends the process. */
static BOOL WINAPI on_termination(DWORD event)
{
    (void)event;
    if (last_work != NULL)
        last_work();
    SetConsoleOutputCP(callers_code_page);
    return FALSE;
}

static void *or_exit(void *memory)
{
    if (memory == NULL) {
        (void)fputs("voxpeak: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Those of main() have lost what the code page lacks. The shells of Windows leave *.tif to the
 * program. */
static void take_arguments(int *argc, char ***argv)
{
    wchar_t **wide = NULL, **environment = NULL;
    int start = 0;
    (void)__wgetmainargs(argc, &wide, &environment, TRUE, &start);
    or_exit(wide);
    *argv = or_exit(calloc((size_t)*argc + 1, sizeof **argv));
    for (int i = 0; i < *argc; i++) {
        const int size = 3 * (int)wcslen(wide[i]) + 1;
        (*argv)[i] = or_exit(malloc((size_t)size));
        (void)os_narrow(wide[i], (*argv)[i], size);
    }
}

void os_start_program(int *argc, char ***argv)
{
    take_arguments(argc, argv);
    (void)_setmode(fileno(stdout), O_BINARY);
    (void)_setmode(fileno(stderr), O_BINARY);
    /* A console would get each byte of a character on its own. */
    (void)setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    callers_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    (void)atexit(restore_console);
    SetConsoleCtrlHandler(on_termination, TRUE);
}

void os_before_termination(void (*clean_up)(void))
{
    last_work = clean_up;
}
