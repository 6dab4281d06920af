/* What an array's metadata says of its elements and of how they are stored. */
#ifndef VXP_IO_ZARR_ARRAY_H
#define VXP_IO_ZARR_ARRAY_H

#include "../axes.h"
#include "../compression.h"
#include "node.h"

#define CRC_SIZE 4
#define INDEX_ENTRY_SIZE 16 /* an offset and a length */

/* How an array of elements becomes bytes. */
typedef struct codec_chain {
    int order[MOST_AXES]; /* the axes, slowest first */
    bool big_endian;
    compression compression;
    int inner_checksums, outer_checksums; /* added before and after the compression */
} codec_chain;

typedef struct zarr_array {
    axis_list axes; /* with no names yet */
    vxp_type type;
    char fill[8];

    /* A chunk is what is decoded at once. A file holds one, or is a shard and holds several. */
    int64_t chunk_shape[MOST_AXES], chunks_in_file[MOST_AXES];
    int64_t chunk_size; /* in bytes, when it is decoded */
    codec_chain codecs;
    bool is_sharded, is_index_first;
    codec_chain index_codecs;

    bool has_key_prefix; /* a file's name starts with "c" */
    char separator;      /* of the numbers in that name; 0 if the metadata does not say */
} zarr_array;

/* Refuses by name whatever cannot be read. */
outcome array_describe(const char *subject, const zarr_node *node, zarr_array *array);

/* Parts of that. The first takes a list of so many lengths. */
bool array_take_lengths(const json_t *list, int count, int64_t *lengths);
outcome array_take_type(const char *subject, const zarr_node *node, zarr_array *array);
outcome array_take_codecs(const char *subject, const zarr_node *node, zarr_array *array);

/* Zarr 3 names an extension by a string, or by an object that may have a configuration too. */
static inline const char *extension_name(const json_t *extension)
{
    return text_of(json_is_object(extension) ? json_object_get(extension, "name") : extension);
}

static inline json_t *extension_setting(const json_t *extension, const char *key)
{
    return json_object_get(json_object_get(extension, "configuration"), key);
}

#endif
