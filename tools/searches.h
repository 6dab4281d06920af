/* The searches that one command asks for: each channel of each input. */
#ifndef TOOLS_SEARCHES_H
#define TOOLS_SEARCHES_H

#include "settings.h"

#define MOST_MAP_PATHS (4 + VXP_MAX_SAMPLES)
#define MOST_PATTERNS (MOST_MAP_PATHS + 5)

/* The settings of one of them, with its input, its channel, and its patterns filled in. */
typedef struct one_search {
    find_settings settings;
    int input; /* its number */
    char *filled[MOST_PATTERNS];
} one_search;

static inline int searches_of_an_input(const find_settings *settings)
{
    return settings->channels.count > 0 ? settings->channels.count : 1;
}

/* `place` counts an input's searches. Release it after a failure too. */
outcome searches_pick(const find_settings *all, int input, int place, one_search *search);

/* Sets `paths` to where the settings name the files that are read beside the input. Any of those
 * names may be NULL. */
void searches_map_paths(find_settings *settings, const char **paths[MOST_MAP_PATHS]);

void searches_release(one_search *search);

#endif
