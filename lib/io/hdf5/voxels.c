/* libhdf5 works on one thread at a time. So where it can, it only fetches a chunk as it is stored,
 * and each thread undoes the filters itself. That also serves for filters that would need a
 * plug-in. Any other chunk, and one that was never written, is read as a box through the library.
 */
#include "voxels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../chunks.h"
#include "../elements.h"
#include "../formats.h"
#include "../link.h"
#include "../raw.h"
#include "os/files.h"
#include "text.h"

#define LARGEST_CHUNK (INT64_C(2) << 30) /* in bytes */
#define BOX_SIZE (1 << 20)               /* of a dataset that has no chunks */
/* Chunks that were never written take no room, so only this bounds what a small file can claim. */
#define BEST_COMPRESSION 0x1p20
#define MOST_CHUNKS 0x1p32
#define BATCH 32

typedef struct image_part {
    char *name;
    file_version version; /* of the file that held it at first */
} image_part;

/* The first `outer` axes choose a part, and the others are those of its dataset. */
typedef struct hdf5_image {
    hdf5_object root;
    axis_list axes;
    int outer;
    int64_t sides[MOST_AXES]; /* of a chunk */
    int64_t chunk_size;
    vxp_type type; /* as it is stored */
    image_part *parts;
    int64_t part_count;
    /* The part that was read last. libhdf5's lock guards it. */
    const image_part *open_part;
    hdf5_dataset open;
} hdf5_image;

typedef struct chunk_decoder {
    decompressor decompressor;
    char *stored, *shuffled;
    int64_t room; /* of `stored` */

    /* Of the chunk at hand. The size is 0 if libhdf5 has decoded it. */
    int64_t stored_size;
    filter_chain filters;
    bool big_endian;
} chunk_decoder;

static void release(void *state)
{
    hdf5_image *image = state;
    hdf5_enter();
    dataset_close(&image->open);
    object_close(&image->root);
    hdf5_leave();
    for (int64_t i = 0; i < image->part_count; i++)
        free(image->parts[i].name);
    free(image->parts);
    free(image);
}

static void release_decoder(void *state)
{
    chunk_decoder *decoder = state;
    decompressor_release(&decoder->decompressor);
    free(decoder->stored);
    free(decoder->shuffled);
}

static outcome turn_to(hdf5_image *image, const image_part *part)
{
    if (image->open_part != part) {
        image->open_part = NULL;
        TRY(dataset_open(&image->root, part->name, &image->open));
    }
    byte_source bytes;
    outcome result = bytes_open(image->open.object.path, &bytes);
    bytes.version = part->version;
    if (result == DONE)
        result = bytes_check_version(&bytes);
    bytes_close(&bytes);
    image->open_part = result == DONE ? part : NULL;
    return result;
}

static outcome fetch_stored(const hdf5_dataset *dataset, chunk_decoder *decoder,
                            const hsize_t *origin)
{
    if (decoder->stored_size > decoder->room) {
        free(decoder->stored);
        decoder->stored = allocate(decoder->stored_size, 1);
        decoder->room = decoder->stored != NULL ? decoder->stored_size : 0;
        if (decoder->stored == NULL)
            return FAILED;
    }
    uint32_t skipped = 0;
    const hid_t id = dataset->object.id;
#if H5_VERSION_GE(2, 0, 0)
    /* It reads nothing if the chunk needs more room, and says so only through the size. */
    size_t size = (size_t)decoder->stored_size;
    herr_t status = H5Dread_chunk2(id, H5P_DEFAULT, origin, &skipped, decoder->stored, &size);
    if (size != (size_t)decoder->stored_size)
        status = -1;
#else
    const herr_t status = H5Dread_chunk(id, H5P_DEFAULT, origin, &skipped, decoder->stored);
#endif
    TRY(hdf5_outcome(dataset->object.path, status));
    decoder->filters = dataset->filters;
    decoder->filters.shuffle_bit &= ~skipped;
    if ((decoder->filters.compression_bit & skipped) != 0)
        decoder->filters.compression_id = NO_FILTER;
    return DONE;
}

static outcome fetch(hdf5_image *image, chunk_decoder *decoder, chunk_index place, void *elements)
{
    int64_t part = 0;
    for (int i = 0; i < image->outer; i++)
        part = part * image->axes.lengths[i] + chunks_place_along(place, &image->axes, i);
    TRY(turn_to(image, &image->parts[part]));
    const hdf5_dataset *dataset = &image->open;
    hsize_t origin[H5S_MAX_RANK];
    hsize_t sides[H5S_MAX_RANK];
    bool is_own = dataset->has_own_filters;
    for (int i = 0; i < dataset->axes.count; i++) {
        sides[i] = (hsize_t)image->sides[image->outer + i];
        origin[i] = sides[i] * (hsize_t)chunks_place_along(place, &image->axes, image->outer + i);
        is_own &= (int64_t)sides[i] == dataset->sides[i];
    }
    hsize_t size = 0;
    if (!is_own || H5Dget_chunk_storage_size(dataset->object.id, origin, &size) < 0)
        size = 0;
    if (size > (hsize_t)smaller(dataset->object.version.size, 2 * image->chunk_size + BOX_SIZE))
        return FAIL(dataset->object.path, "the HDF5 file is corrupt: a chunk is too large");
    decoder->stored_size = (int64_t)size;
    decoder->big_endian = dataset->big_endian;
    if (size > 0)
        return fetch_stored(dataset, decoder, origin);
    /* A dataset may have been told to fill nothing in. */
    memset(elements, 0, (size_t)image->chunk_size);
    return dataset_read(dataset, dataset->memory_type, origin, sides, elements);
}

/* The first bytes of all the elements come first. A constant size and a fixed count are what let
 * compilers use vectors at -O2. */
static inline void unshuffle_sized(const char *restrict shuffled, char *restrict elements,
                                   int64_t count, int size)
{
    int64_t i = 0;
    for (; i + BATCH <= count; i += BATCH)
        for (int j = 0; j < BATCH; j++)
#pragma GCC unroll 8
            for (int byte = 0; byte < size; byte++)
                elements[(i + j) * size + byte] = shuffled[byte * count + i + j];
    for (; i < count; i++)
        for (int byte = 0; byte < size; byte++)
            elements[i * size + byte] = shuffled[byte * count + i];
}

__attribute__((flatten, noinline)) static void
unshuffle(const char *restrict shuffled, char *restrict elements, int64_t count, size_t size)
{
    if (size == 2)
        unshuffle_sized(shuffled, elements, count, 2);
    else if (size == 4)
        unshuffle_sized(shuffled, elements, count, 4);
    else
        unshuffle_sized(shuffled, elements, count, 8);
}

static outcome unfilter(const hdf5_image *image, chunk_decoder *decoder, char *elements)
{
    const size_t size = vxp_type_size(image->type);
    const bool is_shuffled = decoder->filters.shuffle_bit != 0 && size > 1;
    if (is_shuffled && decoder->shuffled == NULL)
        decoder->shuffled = allocate(image->chunk_size, 1);
    char *bytes = is_shuffled ? decoder->shuffled : elements;
    if (bytes == NULL)
        return FAILED;
    if (!filter_undo(&decoder->decompressor, decoder->filters.compression_id, decoder->stored,
                     decoder->stored_size, bytes, image->chunk_size))
        return FAIL(image->root.path, "the HDF5 file is corrupt: a chunk does not decode");
    if (is_shuffled)
        unshuffle(bytes, elements, image->chunk_size / (int64_t)size, size);
    return DONE;
}

static outcome decode(void *source, void *state, chunk_index place, void *elements,
                      bool *is_missing)
{
    hdf5_image *image = source;
    chunk_decoder *decoder = state;
    *is_missing = false;
    hdf5_enter();
    const outcome result = fetch(image, decoder, place, elements);
    hdf5_leave();
    TRY(result);
    if (decoder->stored_size > 0)
        TRY(unfilter(image, decoder, elements));
    const size_t size = vxp_type_size(image->type);
    if (decoder->big_endian != MACHINE_IS_BIG_ENDIAN)
        swap_elements(elements, image->chunk_size / (int64_t)size, size);
    return DONE;
}

/* NULL after a report. */
static hdf5_image *start_image(image_reader *reader, const hdf5_object *root, int64_t parts)
{
    hdf5_image *image = allocate(1, sizeof *image);
    if (image == NULL)
        return NULL;
    reader->state = image;
    reader->release = release;
    image->root = *root;
    H5Iinc_ref(root->id);
    /* The program may move to another folder before it reads. */
    if (!os_absolute_path(root->path, image->root.path))
        image->root = *root;
    image->parts = allocate(parts, sizeof *image->parts);
    return image->parts != NULL ? image : NULL;
}

/* Leaves its dataset open. */
static outcome add_part(image_reader *reader, hdf5_image *image, const char *name)
{
    image_part *part = &image->parts[image->part_count++];
    part->name = copy_text(name);
    if (part->name == NULL)
        return FAILED;
    TRY(dataset_open(&image->root, name, &image->open));
    const hdf5_dataset *dataset = &image->open;
    part->version = dataset->object.version;
    double size = (double)vxp_type_size(dataset->type);
    for (int i = 0; i < dataset->axes.count; i++)
        size *= (double)dataset->axes.lengths[i];
    if (size > (double)part->version.size * BEST_COMPRESSION)
        return FAIL(dataset->object.path,
                    "%.200s claims %.3g bytes, far more than the file can hold: it is corrupt, or "
                    "was never written",
                    name, size);
    return file_set_add(&reader->files, part->version.identity);
}

/* Those of the open dataset, or else boxes of whole rows. */
static outcome choose_chunks(hdf5_image *image)
{
    const hdf5_dataset *dataset = &image->open;
    image->type = dataset->type;
    double size = (double)vxp_type_size(image->type);
    double count = 1;
    for (int i = image->axes.count - 1; i >= 0; i--) {
        const int64_t length = image->axes.lengths[i];
        int64_t side = 1;
        if (i >= image->outer)
            side = dataset->is_chunked ? dataset->sides[i - image->outer]
                                       : smaller(length, larger((int64_t)(BOX_SIZE / size), 1));
        image->sides[i] = side;
        size *= (double)side;
        count *= ceil((double)length / (double)side);
    }
    if (size > (double)LARGEST_CHUNK || count > MOST_CHUNKS)
        return FAIL(dataset->object.path,
                    "cannot read chunks of more than 2 GiB, or more than %.0f", MOST_CHUNKS);
    image->chunk_size = (int64_t)size;
    return DONE;
}

static outcome attach_chunks(image_reader *reader, hdf5_image *image)
{
    reader->type = image->type;
    const axis_list named = axes_named(&image->axes);
    raw_take_lengths(reader, &named);
    chunk_format format = {.decode = decode,
                           .source = image,
                           .decoder_size = sizeof(chunk_decoder),
                           .release_decoder = release_decoder};
    chunks_lay_out(&format, &image->axes, image->sides, NULL, image->type);
    return chunks_attach(reader, &format);
}

/* Plain elements in one run need no library. */
static outcome attach_run(image_reader *reader, const hdf5_dataset *dataset, const axis_list *axes)
{
    link_base base;
    link_target target;
    const bool is_external = dataset->external[0] != '\0';
    if (is_external) {
        TRY(link_base_of(dataset->object.path, &base));
        TRY(link_follow(&base, dataset->external, &target));
    }
    TRY(file_set_add(&reader->files, dataset->object.version.identity));
    TRY(reader_turn_to_file(reader, is_external ? target.path : dataset->object.path));
    const axis_list named = axes_named(axes);
    reader->type = dataset->type;
    raw_take_lengths(reader, &named);
    TRY(raw_check_size(reader, dataset->offset));
    return raw_attach_array(
        reader, &named, false,
        (raw_layout){.offset = dataset->offset, .big_endian = dataset->big_endian});
}

outcome hdf5_attach_dataset(image_reader *reader, const hdf5_object *root, const char *name,
                            const hdf5_dataset *dataset, const axis_list *axes)
{
    if (dataset->offset >= 0)
        return attach_run(reader, dataset, axes);
    hdf5_image *image = start_image(reader, root, 1);
    if (image == NULL)
        return FAILED;
    image->axes = *axes;
    TRY(add_part(reader, image, name));
    TRY(choose_chunks(image));
    return attach_chunks(reader, image);
}

static bool fits(const hdf5_image *image, bool is_padded)
{
    const axis_list *axes = &image->open.axes;
    bool does_fit = axes->count == 3;
    for (int i = 0; does_fit && i < 3; i++) {
        const int64_t wanted = image->axes.lengths[image->outer + i];
        does_fit = is_padded ? axes->lengths[i] >= wanted : axes->lengths[i] == wanted;
    }
    return does_fit;
}

outcome hdf5_attach_volumes(image_reader *reader, const hdf5_object *root,
                            const volume_list *volumes)
{
    if (volumes->frames > MOST_VOLUMES / volumes->channels)
        return FAIL(reader->path, "cannot read more than %d volumes", MOST_VOLUMES);
    hdf5_image *image = start_image(reader, root, volumes->frames * volumes->channels);
    if (image == NULL)
        return FAILED;
    const vxp_int3 shape = volumes->shape;
    image->axes =
        (axis_list){5, "TCZYX", {volumes->frames, volumes->channels, shape.z, shape.y, shape.x}};
    image->outer = 2;
    for (int64_t i = 0; i < volumes->frames * volumes->channels; i++) {
        const volume_name name =
            volumes->name(volumes->state, i / volumes->channels, i % volumes->channels);
        TRY(add_part(reader, image, name.text));
        if (!fits(image, volumes->is_padded))
            return FAIL(reader->path, "%s has the shape %s, but the image has %s", name.text,
                        axes_shape(&image->open.axes).text, format_shape(shape, 3).text);
        if (i == 0)
            TRY(choose_chunks(image));
        if (image->open.type != image->type)
            return FAIL(reader->path, "the volumes differ in type: %s has %s, but the first has %s",
                        name.text, vxp_type_name(image->open.type), vxp_type_name(image->type));
    }
    if (reader->given_axes != NULL)
        TRY(axes_rename(reader->path, reader->given_axes, &image->axes));
    return attach_chunks(reader, image);
}
