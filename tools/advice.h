/* Requests that are valid, but unlikely to be what the user meant. */
#ifndef TOOLS_ADVICE_H
#define TOOLS_ADVICE_H

#include "request.h"

/* Reports each, with what to change. */
void advise_on_request(const vxp_file *image, const search_request *request);

#endif
