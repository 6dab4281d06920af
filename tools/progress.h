/* The clock, and a progress bar on standard error. There is one bar, as there is one terminal. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include <stdint.h>

double seconds_now(void);

/* Turns the bar on, if standard error is a terminal, for work of `steps` passes over a frame. Until
 * then nothing is drawn. */
void progress_start(int64_t steps);

/* Says that the work which starts next is one of so many parts of the whole, counted from 0. */
void progress_set_part(int64_t part, int64_t parts);

void progress_end_step(void);

/* Says that `fraction` of the step is done, from 0 to 1. Call it as often as you like, from one
 * thread at a time. */
void progress_show(double fraction);

/* Takes the bar off the screen, until the next progress_show(). */
void progress_erase(void);

#endif
