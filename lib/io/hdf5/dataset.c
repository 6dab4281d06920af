#include "dataset.h"

#include <stdio.h>
#include <string.h>

static H5D_layout_t layout_of(hid_t dataset)
{
    const hid_t properties = H5Dget_create_plist(dataset);
    const H5D_layout_t layout = H5Pget_layout(properties);
    H5Pclose(properties);
    return layout;
}

/* Not of a virtual dataset, whose sources libhdf5 would open for it. */
static axis_list shape_of(hid_t dataset)
{
    hsize_t lengths[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(dataset);
    const int count = H5Sget_simple_extent_ndims(space) <= H5S_MAX_RANK
                          ? H5Sget_simple_extent_dims(space, lengths, NULL)
                          : 0;
    H5Sclose(space);
    axis_list shape = {0};
    for (int i = 0; i < count; i++)
        axes_append(&shape, UNNAMED, lengths[i] < INT64_MAX ? (int64_t)lengths[i] : INT64_MAX);
    return shape;
}

bool dataset_is_image(const hdf5_object *object, axis_list *shape)
{
    *shape = (axis_list){0};
    if (H5Iget_type(object->id) != H5I_DATASET)
        return false;
    const hid_t type = H5Dget_type(object->id);
    const H5T_class_t class = H5Tget_class(type);
    H5Tclose(type);
    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM)
        return false;
    const H5D_layout_t layout = layout_of(object->id);
    if (layout == H5D_VIRTUAL || layout == H5D_LAYOUT_ERROR)
        return true;
    *shape = shape_of(object->id);
    return axes_squeezed(shape).count >= 2;
}

static vxp_type type_of(hid_t type)
{
    static const vxp_type integers[][2] = {[1] = {VXP_U8, VXP_I8},
                                           [2] = {VXP_U16, VXP_I16},
                                           [4] = {VXP_U32, VXP_I32},
                                           [8] = {VXP_U64, VXP_I64}};
    static const struct {
        size_t exponent_bits;
        vxp_type type;
    } floats[] = {[2] = {5, VXP_F16}, [4] = {8, VXP_F32}, [8] = {11, VXP_F64}};
    const size_t size = H5Tget_size(type);
    const H5T_order_t order = H5Tget_order(type);
    if (size > 8 || (order != H5T_ORDER_LE && order != H5T_ORDER_BE))
        return 0;
    if (H5Tget_class(type) == H5T_INTEGER)
        return integers[size][H5Tget_sign(type) == H5T_SGN_2];
    size_t exponent_bits = 0;
    size_t fraction_bits = 0;
    H5Tget_fields(type, NULL, NULL, &exponent_bits, NULL, &fraction_bits);
    return exponent_bits == floats[size].exponent_bits &&
                   1 + exponent_bits + fraction_bits == 8 * size
               ? floats[size].type
               : 0;
}

static const char *name_of_class(H5T_class_t class)
{
    switch (class) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_ENUM:
        return "numbers of an unusual size";
    case H5T_COMPOUND:
        return "compound elements, such as complex numbers";
    case H5T_STRING:
        return "strings";
    default:
        return "arrays, references or opaque elements";
    }
}

/* h5py stores booleans as an enumeration. libhdf5 widens integers that fill only some bits. */
static outcome read_type(const char *name, hdf5_dataset *dataset)
{
    const hid_t stored = H5Dget_type(dataset->object.id);
    TRY(hdf5_outcome(dataset->object.path, stored));
    const H5T_class_t class = H5Tget_class(stored);
    const hid_t number = class == H5T_ENUM ? H5Tget_super(stored) : H5Tcopy(stored);
    dataset->type = type_of(number);
    if (dataset->type == VXP_I8 && class == H5T_ENUM && H5Tget_nmembers(stored) == 2)
        dataset->type = VXP_U8;
    dataset->big_endian = H5Tget_order(number) == H5T_ORDER_BE;
    const size_t bits = 8 * H5Tget_size(number);
    dataset->is_plain = H5Tget_precision(number) == bits;
    if (!dataset->is_plain && (H5Tset_offset(number, 0) < 0 || H5Tset_precision(number, bits) < 0))
        dataset->type = 0;
    dataset->memory_type = H5Tcopy(dataset->is_plain ? stored : number);
    H5Tclose(number);
    H5Tclose(stored);
    if (dataset->type == 0)
        return FAIL(dataset->object.path, "cannot read %.200s, which holds %s", name,
                    name_of_class(class));
    return DONE;
}

typedef struct filter_facts {
    H5Z_filter_t id;
    unsigned element_size; /* for shuffle */
    known_filter known;
    char name[64];
} filter_facts;

static filter_facts filter_at(hid_t properties, int place)
{
    filter_facts filter = {.name = "unknown"};
    filter.id = H5Pget_filter2(properties, (unsigned)place, NULL, &(size_t){1},
                               &filter.element_size, sizeof filter.name - 1, filter.name, NULL);
    filter.known = filter_look_up(filter.id);
    if (filter.known.name != NULL)
        snprintf(filter.name, sizeof filter.name, "%s", filter.known.name);
    return filter;
}

static bool take_own_filters(hdf5_dataset *dataset, hid_t properties)
{
    unsigned options = 0;
    H5Pget_chunk_opts(properties, &options);
    filter_chain *chain = &dataset->filters;
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        const filter_facts filter = filter_at(properties, i);
        if (i == 0 && filter.id == H5Z_FILTER_SHUFFLE &&
            filter.element_size == vxp_type_size(dataset->type)) {
            chain->shuffle_bit = 1;
            continue;
        }
        if (chain->compression_bit != 0 || !filter.known.can_undo)
            return false;
        chain->compression_bit = 1U << i;
        chain->compression_id = filter.id;
    }
    return dataset->is_plain && (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
}

static outcome check_filters(const char *name, const hdf5_dataset *dataset, hid_t properties)
{
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        const filter_facts filter = filter_at(properties, i);
        const char *path = dataset->object.path;
        if (filter.id < H5Z_FILTER_RESERVED && H5Zfilter_avail(filter.id) > 0)
            continue;
        if (filter.known.lacks != NULL)
            return FAIL(path, "%.200s has the filter %s, but voxpeak was built without %s", name,
                        filter.name, filter.known.lacks);
        return FAIL(path, "cannot read %.200s, which has the filter %d (%s)%s: save it with gzip",
                    name, filter.id, filter.name,
                    filter.known.can_undo ? " beside others than shuffle" : "");
    }
    return DONE;
}

static outcome read_chunking(const char *name, hdf5_dataset *dataset, hid_t properties)
{
    hsize_t sides[H5S_MAX_RANK];
    const int count = H5Pget_chunk(properties, H5S_MAX_RANK, sides);
    for (int i = 0; i < dataset->axes.count; i++) {
        if (count != dataset->axes.count || sides[i] < 1 || sides[i] > UINT32_MAX)
            return FAIL(dataset->object.path, "the HDF5 file is corrupt: its chunks make no sense");
        dataset->sides[i] = (int64_t)sides[i];
    }
    dataset->is_chunked = true;
    dataset->has_own_filters = take_own_filters(dataset, properties);
    return dataset->has_own_filters ? DONE : check_filters(name, dataset, properties);
}

static outcome read_storage(const char *name, hdf5_dataset *dataset, hid_t properties)
{
    const char *path = dataset->object.path;
    const int files = H5Pget_external_count(properties);
    const bool is_contiguous = H5Pget_layout(properties) == H5D_CONTIGUOUS;
    dataset->offset = -1;
    if (files > 1 || (files == 1 && !(dataset->is_plain && is_contiguous)))
        return FAIL(path, "cannot read %.200s, whose external storage is not one run of elements",
                    name);
    if (files == 1) {
        off_t offset = 0;
        TRY(hdf5_outcome(path, H5Pget_external(properties, 0, sizeof dataset->external - 1,
                                               dataset->external, &offset, NULL)));
        dataset->offset = offset;
        return offset >= 0 && dataset->external[0] != '\0'
                   ? DONE
                   : FAIL(path, "the HDF5 file is corrupt: its external storage makes no sense");
    }
    if (is_contiguous && dataset->is_plain && H5Dget_storage_size(dataset->object.id) > 0)
        dataset->offset = (int64_t)H5Dget_offset(dataset->object.id);
    return H5Pget_layout(properties) == H5D_CHUNKED ? read_chunking(name, dataset, properties)
                                                    : DONE;
}

static outcome describe(const char *name, hdf5_dataset *dataset, hid_t properties)
{
    const char *path = dataset->object.path;
    if (H5Pget_layout(properties) == H5D_VIRTUAL)
        return FAIL(path, "cannot read %.200s, which is a virtual dataset: name its source", name);
    dataset->axes = shape_of(dataset->object.id);
    if (dataset->axes.count == 0)
        return FAIL(path, "%.200s has no axes", name);
    for (int i = 0; i < dataset->axes.count; i++)
        if (dataset->axes.lengths[i] == 0)
            return FAIL(path, "%.200s is empty", name);
    TRY(read_type(name, dataset));
    return read_storage(name, dataset, properties);
}

outcome dataset_open(const hdf5_object *group, const char *name, hdf5_dataset *dataset)
{
    dataset_close(dataset);
    TRY(object_follow(group, name, &dataset->object));
    if (H5Iget_type(dataset->object.id) != H5I_DATASET)
        return FAIL(group->path, "%.200s is not a dataset", name);
    const hid_t properties = H5Dget_create_plist(dataset->object.id);
    TRY(hdf5_outcome(dataset->object.path, properties));
    const outcome result = describe(name, dataset, properties);
    H5Pclose(properties);
    return result;
}

void dataset_close(hdf5_dataset *dataset)
{
    if (dataset->memory_type > 0)
        H5Tclose(dataset->memory_type);
    object_close(&dataset->object);
    *dataset = (hdf5_dataset){0};
}

outcome dataset_read(const hdf5_dataset *dataset, hid_t memory_type, const hsize_t *origin,
                     const hsize_t *sides, void *elements)
{
    const char *path = dataset->object.path;
    if (dataset->external[0] != '\0')
        return FAIL(path, "cannot read external storage in this kind of HDF5 file");
    const hsize_t zeros[H5S_MAX_RANK] = {0};
    hsize_t counts[H5S_MAX_RANK];
    for (int i = 0; i < dataset->axes.count; i++)
        counts[i] =
            (hsize_t)smaller((int64_t)sides[i], dataset->axes.lengths[i] - (int64_t)origin[i]);
    const hid_t from = H5Dget_space(dataset->object.id);
    const hid_t to = H5Screate_simple(dataset->axes.count, sides, NULL);
    herr_t status = H5Sselect_hyperslab(from, H5S_SELECT_SET, origin, NULL, counts, NULL);
    if (status >= 0)
        status = H5Sselect_hyperslab(to, H5S_SELECT_SET, zeros, NULL, counts, NULL);
    if (status >= 0)
        status = H5Dread(dataset->object.id, memory_type, to, from, H5P_DEFAULT, elements);
    const outcome result = hdf5_outcome(path, status);
    H5Sclose(to);
    H5Sclose(from);
    return result;
}
