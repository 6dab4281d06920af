/* Counting and refusing what the library allocates: memory and threads on the host and, on the CUDA
 * target, memory, textures and streams. The tests' own allocations are left alone. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Comes before the test's first context. */
void watch_allocations(void);

/* Goes up with each allocation, and down with each release. */
int64_t allocations_held(void);

typedef struct shortage {
    int64_t first; /* the allocation to refuse, counted from 1 */
    bool lasting;  /* all after it are refused too */
    bool only_gpu; /* those on the host are neither numbered nor refused */
} shortage;

void begin_shortage(shortage planned);

/* Returns the function that was refused first, or NULL if the shortage never came. */
const char *end_shortage(void);

#endif
