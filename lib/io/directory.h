/* The little of a TIFF directory that is read without libtiff: what libtiff passes over, though it
 * changes what the file means, and whether the directory only repeats another. */
#ifndef VXP_IO_DIRECTORY_H
#define VXP_IO_DIRECTORY_H

#include <tiffio.h>

#include "bytes.h"

/* Of a tag's values, which are too many to lie in its entry; or zeros. */
typedef struct tag_place {
    uint64_t count, offset;
} tag_place;

typedef struct directory_facts {
    bool has_predictor; /* libtiff drops the tag unless the compression is one that uses it */
    /* MetaMorph's UIC1 to UIC3. The second counts the planes that follow one directory. */
    tag_place metamorph_keys, metamorph_planes, metamorph_wavelengths;
    tag_place lsm_record;
    /* Where the last description lies, if there are several. libtiff keeps only the first. */
    uint64_t addition_offset, addition_size;
    int descriptions;
    uint64_t link; /* to the next directory */
} directory_facts;

/* Reads the current directory again. Fails if the file ends inside its link to the next, which
 * libtiff takes for the last page. */
outcome directory_read(TIFF *tiff, directory_facts *facts);

/* The current directory's last description if it has several, or else "". It is for free(), after a
 * failure too. */
outcome directory_read_addition(TIFF *tiff, byte_source *source, char **text);

typedef struct repeat_walk {
    uint64_t file_size;
    uint64_t strip_offset, strip_size; /* of the current directory's pixels */
    outcome (*take)(void *state, uint64_t directory_offset, uint64_t strip_offset);
    void *state;
    uint64_t next; /* where the first directory after those taken starts, if any were */
} repeat_walk;

/* Takes the directories that follow the current one, which is of an uncompressed page, for as long
 * as they are the same but for the place of their one strip. It leaves to libtiff any that links
 * backwards, to nothing or out of the file, or whose strip is not in the file. */
outcome directory_walk_repeats(TIFF *tiff, repeat_walk *walk);

#endif
