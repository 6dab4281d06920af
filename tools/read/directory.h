/* What libtiff passes over in a TIFF directory, though it changes what the file means. */
#ifndef TOOLS_READ_DIRECTORY_H
#define TOOLS_READ_DIRECTORY_H

#include <tiffio.h>

#include "bytes.h"

typedef struct directory_facts {
    bool has_predictor;      /* libtiff drops the tag unless the compression is one that uses it */
    uint64_t stacked_planes; /* MetaMorph's count of the planes that follow one directory, or 0 */
    /* Where the last description lies, if there are several. libtiff keeps only the first. */
    uint64_t addition_offset, addition_size;
    int descriptions;
} directory_facts;

/* Reads the current directory again. Fails if the file ends inside its link to the next, which
 * libtiff takes for the last page. */
outcome directory_read(TIFF *tiff, directory_facts *facts);

/* The current directory's last description if it has several, or else "". It is for free(), after a
 * failure too. */
outcome directory_read_addition(TIFF *tiff, byte_source *source, char **text);

#endif
