#include "array.h"

#include "numbers.h"

#define LARGEST_CHUNK_GIB 2
/* Missing chunks take no room, so the files set no bound on what the metadata can claim. */
#define MOST_ELEMENTS 0x1p46
#define MOST_CHUNKS 0x1p32

bool array_take_lengths(const json_t *list, int count, int64_t *lengths)
{
    if (json_array_size(list) != (size_t)count)
        return false;
    for (int i = 0; i < count; i++) {
        lengths[i] = json_integer_value(json_array_get(list, (size_t)i));
        if (lengths[i] < 1)
            return false;
    }
    return true;
}

static outcome take_shape(const char *subject, const json_t *shape, axis_list *axes)
{
    if (!json_is_array(shape) || json_array_size(shape) > MOST_AXES)
        return MALFORMED(subject, "shape");
    if (json_array_size(shape) == 0)
        return FAIL(subject, "the array is a single number, with no axes");
    for (size_t i = 0; i < json_array_size(shape); i++) {
        const json_t *length = json_array_get(shape, i);
        if (!json_is_integer(length) || json_integer_value(length) < 0)
            return MALFORMED(subject, "shape");
        if (json_integer_value(length) == 0)
            return FAIL(subject, "the array is empty");
        axes_append(axes, UNNAMED, json_integer_value(length));
    }
    return DONE;
}

static outcome take_separator(const char *subject, const json_t *separator, zarr_array *array)
{
    if (is_absent(separator))
        return DONE;
    array->separator = *text_of(separator);
    return is_text(separator, ".") || is_text(separator, "/") ? DONE
                                                              : MALFORMED(subject, "separator");
}

static outcome take_grid_2(const char *subject, const json_t *metadata, zarr_array *array)
{
    if (!array_take_lengths(json_object_get(metadata, "chunks"), array->axes.count,
                            array->chunk_shape))
        return MALFORMED(subject, "chunks");
    return take_separator(subject, json_object_get(metadata, "dimension_separator"), array);
}

static outcome take_grid_3(const char *subject, const json_t *metadata, zarr_array *array)
{
    const json_t *grid = json_object_get(metadata, "chunk_grid");
    if (strcmp(extension_name(grid), "regular") != 0)
        return FAIL(subject, "cannot read the chunk grid \"%.60s\", only \"regular\"",
                    extension_name(grid));
    if (!array_take_lengths(extension_setting(grid, "chunk_shape"), array->axes.count,
                            array->chunk_shape))
        return MALFORMED(subject, "chunk_shape");
    const json_t *keys = json_object_get(metadata, "chunk_key_encoding");
    array->has_key_prefix = strcmp(extension_name(keys), "default") == 0;
    if (!array->has_key_prefix && strcmp(extension_name(keys), "v2") != 0)
        return FAIL(subject,
                    "cannot read the chunk key encoding \"%.60s\", only \"default\" and \"v2\"",
                    extension_name(keys));
    array->separator = array->has_key_prefix ? '/' : '.';
    return take_separator(subject, extension_setting(keys, "separator"), array);
}

/* Zarr 3 requires a reader to refuse what it does not know, unless that says it may be ignored. */
static outcome check_extensions(const char *subject, json_t *metadata)
{
    static const char *const known[] = {
        "zarr_format",        "node_type",           "shape",
        "data_type",          "chunk_grid",          "codecs",
        "fill_value",         "attributes",          "dimension_names",
        "chunk_key_encoding", "storage_transformers"};
    const json_t *transformer =
        json_array_get(json_object_get(metadata, "storage_transformers"), 0);
    if (transformer != NULL)
        return FAIL(subject, "cannot read the storage transformer \"%.60s\"",
                    extension_name(transformer));
    for (void *at = json_object_iter(metadata); at != NULL;
         at = json_object_iter_next(metadata, at)) {
        const char *key = json_object_iter_key(at);
        bool is_harmless =
            json_is_false(json_object_get(json_object_iter_value(at), "must_understand"));
        for (size_t i = 0; i < sizeof known / sizeof *known; i++)
            is_harmless |= strcmp(key, known[i]) == 0;
        if (!is_harmless)
            return FAIL(subject, "cannot read the Zarr extension \"%.60s\"", key);
    }
    return DONE;
}

static outcome check_sizes(const char *subject, zarr_array *array)
{
    double elements = 1;
    double chunks = 1;
    double chunks_in_file = 1;
    double chunk_size = (double)vxp_type_size(array->type);
    for (int i = 0; i < array->axes.count; i++) {
        elements *= (double)array->axes.lengths[i];
        chunks *= ceil((double)array->axes.lengths[i] / (double)array->chunk_shape[i]);
        chunks_in_file *= (double)array->chunks_in_file[i];
        chunk_size *= (double)array->chunk_shape[i];
    }
    if (elements > MOST_ELEMENTS)
        return FAIL(subject, "the shape %s has more than the limit of %.0f elements",
                    axes_shape(&array->axes).text, MOST_ELEMENTS);
    if (fmax(chunks, chunks_in_file) > MOST_CHUNKS)
        return FAIL(subject, "the metadata calls for %g chunks, more than the limit of %.0f",
                    fmax(chunks, chunks_in_file), MOST_CHUNKS);
    if (chunk_size > LARGEST_CHUNK_GIB * 0x1p30)
        return FAIL(subject, "a chunk has %.3g GiB, more than the limit of %d GiB",
                    chunk_size / 0x1p30, LARGEST_CHUNK_GIB);
    array->chunk_size = (int64_t)chunk_size;
    return DONE;
}

outcome array_describe(const char *subject, const zarr_node *node, zarr_array *array)
{
    *array = (zarr_array){0};
    if (node->version == 3)
        TRY(check_extensions(subject, node->metadata));
    TRY(take_shape(subject, json_object_get(node->metadata, "shape"), &array->axes));
    TRY((node->version == 2 ? take_grid_2 : take_grid_3)(subject, node->metadata, array));
    TRY(array_take_type(subject, node, array));
    TRY(array_take_codecs(subject, node, array));
    return check_sizes(subject, array);
}
