#include "progress.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BETWEEN_DRAWINGS 0.1

static const char full[] = "########################";

static struct {
    bool enabled;
    int64_t step, steps, part, parts;
    double started, drawn; /* times */
    int width;             /* of what is on the screen */
} bar = {.parts = 1};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_start(int64_t steps)
{
    bar.enabled = isatty(STDERR_FILENO);
    if (bar.started == 0)
        bar.started = seconds_now();
    bar.drawn = -INFINITY;
    bar.step = 0;
    bar.steps = steps;
}

void progress_set_part(int64_t part, int64_t parts)
{
    bar.part = part;
    bar.parts = parts;
}

void progress_end_step(void)
{
    progress_show(1);
    bar.step++;
}

/* With spaces, which every terminal has. */
static void blank(void)
{
    fprintf(stderr, "\r%*s\r", bar.width, "");
    bar.width = 0;
}

void progress_show(double fraction)
{
    if (!bar.enabled)
        return;
    const double now = seconds_now();
    if (now - bar.drawn < SECONDS_BETWEEN_DRAWINGS)
        return;
    bar.drawn = now;
    const double of_part = ((double)bar.step + fraction) / (double)bar.steps;
    const double done = ((double)bar.part + of_part) / (double)bar.parts;
    const int length = sizeof full - 1;
    flockfile(stderr); /* a thread that reads may be reporting a fault */
    blank();
    bar.width =
        fprintf(stderr, "[%-*.*s] %3d%%", length, (int)(done * length), full, (int)(100 * done));
    if (done > 0) {
        const double left = ceil((now - bar.started) * (1 - done) / done);
        bar.width += fprintf(stderr, ", %.0f:%02.0f left", floor(left / 60), fmod(left, 60));
    }
    fflush(stderr);
    funlockfile(stderr);
}

void progress_erase(void)
{
    if (bar.width <= 0)
        return;
    blank();
    fflush(stderr);
}
