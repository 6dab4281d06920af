/* What several searches would do to each other's files, found before the first of them starts. */
#ifndef TOOLS_CLASHES_H
#define TOOLS_CLASHES_H

#include "outputs.h"

/* Refuses two searches that would write one file, two inputs whose {name} would give them one mask
 * or map, and an output that would replace what any search reads. */
outcome clashes_check(const output_set *outputs);

#endif
