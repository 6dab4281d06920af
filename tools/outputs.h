/* The outputs of `find`, each of which stays open for as long as its name stays the same. */
#ifndef TOOLS_OUTPUTS_H
#define TOOLS_OUTPUTS_H

#include <voxpeak/list.h>

#include "searches.h"
#include "write/output.h"

enum {
    LIST,
    PREVIEW,
    DENSE,
    COUNTS,
    SWEEP,
    OUTPUTS
};

_Static_assert(OUTPUTS <= MOST_OUTPUTS, "all can be open at once");

/* The least that holds for an output: in a run of one search, that is ONE_SEARCH for all. */
typedef enum output_scope {
    ONE_SEARCH,
    ONE_INPUT,
    ALL_INPUTS
} output_scope;

typedef struct output_set {
    const find_settings *settings; /* with their patterns */
    output_scope scopes[OUTPUTS];
    output_file files[OUTPUTS];
    char paths[OUTPUTS][PATH_MAX];
    vxp_list *lists[OUTPUTS]; /* for LIST and COUNTS */
    vxp_list_options options; /* of LIST */
    file_set written;
} output_set;

/* Where an output goes, or NULL if it is not wanted. */
const char *outputs_path(const find_settings *settings, int output);

/* Refuses a name that several searches would share, if its file cannot hold several. */
outcome outputs_start(const find_settings *settings, output_set *set);

/* Opens those of this scope or a wider one, unless they are open. None may be among the files that
 * are `read`. */
outcome outputs_open(output_set *set, output_scope scope, const find_settings *search,
                     const file_set *read);

/* Takes an input's rows out of the lists that it shares with others. */
outcome outputs_drop(output_set *set, int input);

/* Closes those of this scope, as output_close() does. Closing ALL_INPUTS releases the set. */
outcome outputs_close(output_set *set, output_scope scope, outcome so_far);

#endif
