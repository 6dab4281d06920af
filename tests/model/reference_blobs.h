/* What a search with `max_sigma` must give. */
#ifndef TESTS_REFERENCE_BLOBS_H
#define TESTS_REFERENCE_BLOBS_H

#include "model/result.h"

/* As expect_reference(). */
bool expect_reference_blobs(const char *what, const result *found, const vxp_array *input,
                            const vxp_find_options *options);

#endif
