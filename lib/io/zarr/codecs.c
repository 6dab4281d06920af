/* Zarr 3's list of codecs, and Zarr 2's order, filters and compressor. */
#include "array.h"

#define NUMCODECS "numcodecs." /* ahead of the names of Zarr 2's codecs in Zarr 3 */
#define SHARDING "sharding_indexed"
#define MOST_CODECS 16

static outcome take_bytes_codec(const char *subject, const char *name, codec_chain *chain)
{
    static const struct {
        const char *name;
        compression method;
    } known[] = {{"blosc", BLOSC_BUFFER},
                 {"gzip", GZIP_STREAM},
                 {"zlib", ZLIB_STREAM},
                 {"zstd", ZSTD_FRAMES}};
    const bool has_prefix = strncmp(name, NUMCODECS, strlen(NUMCODECS)) == 0;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(name + (has_prefix ? strlen(NUMCODECS) : 0), known[i].name) != 0)
            continue;
        if (chain->compression != UNCOMPRESSED)
            return FAIL(subject, "cannot read the codec \"%s\" after another compression", name);
        if (compression_lacks(known[i].method) != NULL)
            return FAIL(subject, "it has the codec \"%s\", but voxpeak was built without %s", name,
                        compression_lacks(known[i].method));
        chain->compression = known[i].method;
        chain->inner_checksums = chain->outer_checksums;
        chain->outer_checksums = 0;
        return DONE;
    }
    return FAIL(subject, "cannot read the codec \"%.60s\": compress with blosc, zstd or gzip",
                name);
}

/* `order` is a list of the axes, or the letter for C's order or Fortran's. */
static outcome transpose(const char *subject, const json_t *order, int count, codec_chain *chain)
{
    const codec_chain before = *chain;
    uint64_t seen = 0;
    for (int i = 0; i < count; i++) {
        const json_t *listed = json_array_get(order, (size_t)i);
        const json_int_t axis = is_text(order, "C")       ? i
                                : is_text(order, "F")     ? count - 1 - i
                                : json_is_integer(listed) ? json_integer_value(listed)
                                                          : -1;
        if (axis < 0 || axis >= count || (seen >> axis & 1) != 0 ||
            json_array_size(order) > (size_t)count)
            return MALFORMED(subject, "order");
        seen |= UINT64_C(1) << axis;
        chain->order[i] = before.order[axis];
    }
    return DONE;
}

static outcome take_codecs_2(const char *subject, const json_t *metadata, zarr_array *array)
{
    TRY(transpose(subject, json_object_get(metadata, "order"), array->axes.count, &array->codecs));
    const json_t *filters = json_object_get(metadata, "filters");
    if (!is_absent(filters) && !json_is_array(filters))
        return MALFORMED(subject, "filters");
    for (size_t i = 0; i <= json_array_size(filters); i++) {
        const json_t *codec = i < json_array_size(filters)
                                  ? json_array_get(filters, i)
                                  : json_object_get(metadata, "compressor");
        if (!is_absent(codec))
            TRY(take_bytes_codec(subject, text_of(json_object_get(codec, "id")), &array->codecs));
    }
    return DONE;
}

/* Takes a list up to the codec that turns an array into bytes, and sets `next` to that. */
static outcome take_transposes(const char *subject, const json_t *list, int axes,
                               codec_chain *chain, size_t *next)
{
    for (*next = 0; strcmp(extension_name(json_array_get(list, *next)), "transpose") == 0; ++*next)
        TRY(transpose(subject, extension_setting(json_array_get(list, *next), "order"), axes,
                      chain));
    return *next < json_array_size(list) && json_array_size(list) <= MOST_CODECS
               ? DONE
               : MALFORMED(subject, "codecs");
}

static outcome take_rest(const char *subject, const json_t *list, size_t next, codec_chain *chain)
{
    const json_t *codec = json_array_get(list, next);
    if (strcmp(extension_name(codec), "bytes") != 0)
        return FAIL(subject, "cannot read the codec \"%.60s\" in place of \"bytes\"",
                    extension_name(codec));
    const json_t *endian = extension_setting(codec, "endian");
    chain->big_endian = is_text(endian, "big");
    if (!chain->big_endian && !is_text(endian, "little") && !is_absent(endian))
        return MALFORMED(subject, "endian");
    while ((codec = json_array_get(list, ++next)) != NULL)
        if (strcmp(extension_name(codec), "crc32c") == 0)
            chain->outer_checksums++;
        else
            TRY(take_bytes_codec(subject, extension_name(codec), chain));
    return DONE;
}

/* What has been transposed so far is the shard, so its settings and its index have that order. */
static outcome take_sharding(const char *subject, const json_t *sharding, zarr_array *array)
{
    int64_t shape[MOST_AXES];
    if (!array_take_lengths(extension_setting(sharding, "chunk_shape"), array->axes.count, shape))
        return MALFORMED(subject, "chunk_shape");
    for (int i = 0; i < array->axes.count; i++) {
        const int axis = array->codecs.order[i];
        if (array->chunk_shape[axis] % shape[i] != 0)
            return FAIL(subject, "its shards are not a whole number of chunks");
        array->chunks_in_file[axis] = array->chunk_shape[axis] / shape[i];
        array->chunk_shape[axis] = shape[i];
    }
    const json_t *location = extension_setting(sharding, "index_location");
    array->is_sharded = true;
    array->is_index_first = is_text(location, "start");
    if (!array->is_index_first && !is_text(location, "end") && !is_absent(location))
        return MALFORMED(subject, "index_location");
    array->index_codecs = array->codecs;
    TRY(take_rest(subject, extension_setting(sharding, "index_codecs"), 0, &array->index_codecs));
    const codec_chain *index = &array->index_codecs;
    return index->compression == UNCOMPRESSED && index->outer_checksums <= 1
               ? DONE
               : MALFORMED(subject, "index_codecs");
}

static outcome take_codecs_3(const char *subject, const json_t *list, zarr_array *array)
{
    size_t next = 0;
    TRY(take_transposes(subject, list, array->axes.count, &array->codecs, &next));
    const json_t *codec = json_array_get(list, next);
    if (strcmp(extension_name(codec), SHARDING) == 0) {
        if (next + 1 < json_array_size(list))
            return FAIL(subject, "cannot read the codec \"%.60s\" on whole shards, only on chunks",
                        extension_name(json_array_get(list, next + 1)));
        TRY(take_sharding(subject, codec, array));
        list = extension_setting(codec, "codecs");
        TRY(take_transposes(subject, list, array->axes.count, &array->codecs, &next));
    }
    if (strcmp(extension_name(json_array_get(list, next)), SHARDING) == 0)
        return FAIL(subject, "cannot read the codec \"" SHARDING "\" within a shard");
    return take_rest(subject, list, next, &array->codecs);
}

outcome array_take_codecs(const char *subject, const zarr_node *node, zarr_array *array)
{
    for (int axis = 0; axis < array->axes.count; axis++) {
        array->codecs.order[axis] = axis;
        array->chunks_in_file[axis] = 1;
    }
    return node->version == 2
               ? take_codecs_2(subject, node->metadata, array)
               : take_codecs_3(subject, json_object_get(node->metadata, "codecs"), array);
}
