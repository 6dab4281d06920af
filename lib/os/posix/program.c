#include "os/program.h"

#include <signal.h>
#include <stddef.h>

static void (*last_work)(void);

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows changes them */
void os_start_program(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    (void)signal(SIGXFSZ, SIG_IGN);
}

static void clean_up_and_die(int number)
{
    last_work();
    (void)raise(number);
}

void os_before_termination(void (*clean_up)(void))
{
    static const int numbers[] = {SIGALRM, SIGHUP,  SIGINT,  SIGPIPE, SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    const struct sigaction action = {.sa_handler = clean_up_and_die, .sa_flags = SA_RESETHAND};
    last_work = clean_up;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* What nohup ignores stays ignored. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}
