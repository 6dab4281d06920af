#include "searches.h"

#include <stdlib.h>

#include "pattern.h"

void searches_map_paths(find_settings *settings, const char **paths[MOST_MAP_PATHS])
{
    *paths++ = &settings->mask;
    *paths++ = &settings->threshold_map;
    *paths++ = &settings->labels;
    *paths++ = &settings->footprint.path;
    for (int i = 0; i < VXP_MAX_SAMPLES; i++)
        *paths++ = &settings->samples.each[i].path;
}

outcome searches_pick(const find_settings *all, int input, int place, one_search *search)
{
    *search = (one_search){.settings = *all, .input = input};
    find_settings *own = &search->settings;
    own->input = all->inputs.words[input];
    own->channel = all->channels.count > 0 ? all->channels.each[place] : NOT_GIVEN;
    const char **patterns[MOST_PATTERNS] = {&own->output, &own->preview, &own->dense, &own->counts,
                                            &own->name};
    searches_map_paths(own, patterns + MOST_PATTERNS - MOST_MAP_PATHS);
    for (int i = 0; i < MOST_PATTERNS; i++) {
        if (!pattern_varies_by_input(*patterns[i]) && !pattern_varies_by_channel(*patterns[i]))
            continue;
        *patterns[i] = search->filled[i] =
            pattern_fill(*patterns[i], own->input, all->channels.each[place]);
        if (search->filled[i] == NULL)
            return FAILED;
    }
    return DONE;
}

void searches_release(one_search *search)
{
    for (int i = 0; i < MOST_PATTERNS; i++)
        free(search->filled[i]);
}
