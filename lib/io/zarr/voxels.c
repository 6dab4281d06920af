/* A shard's index is not kept, since a block may lie across many large ones. Its checksum is
 * verified once, and after that each chunk's entry is read with the chunk. */
#include "voxels.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "../chunks.h"
#include "../elements.h"
#include "../raw.h"
#include "crc32c.h"
#include "os/files.h"

#define VERIFIED_SHARDS 1021
#define INDEX_PIECE (16 << 10)
#define NO_ENTRY UINT64_MAX
#define LONGEST_KEY (sizeof(node_path) + (size_t)MOST_AXES * 21 + 2)
#define NAMES_LOOKED_AT 64

typedef struct array_files {
    link_base base;
    node_path path;
    zarr_array array;
    pthread_mutex_t lock;
    file_version verified[VERIFIED_SHARDS]; /* by inode; one that is pushed out is verified again */
} array_files;

typedef struct byte_buffer {
    uint8_t *bytes;
    int64_t room;
} byte_buffer;

typedef struct chunk_decoder {
    char key[LONGEST_KEY]; /* of the file that was last looked for, if it is open or missing */
    link_target target;
    byte_source file;
    byte_buffer stored, checked;
    decompressor decompressor;
} chunk_decoder;

typedef struct byte_range {
    uint64_t offset, size;
} byte_range;

static outcome reserve(byte_buffer *buffer, int64_t size)
{
    if (buffer->bytes != NULL && size <= buffer->room)
        return DONE;
    free(buffer->bytes);
    buffer->room = size + size / 16;
    buffer->bytes = allocate(buffer->room, 1);
    return buffer->bytes != NULL ? DONE : FAILED;
}

static int64_t index_size(const zarr_array *array)
{
    int64_t size = INDEX_ENTRY_SIZE;
    for (int axis = 0; axis < array->axes.count; axis++)
        size *= array->chunks_in_file[axis];
    return size + (int64_t)CRC_SIZE * array->index_codecs.outer_checksums;
}

static int64_t index_start(const zarr_array *array, const byte_source *shard)
{
    return array->is_index_first ? 0 : shard->size - index_size(array);
}

static outcome verify_index(const zarr_array *array, byte_source *shard)
{
    uint8_t piece[INDEX_PIECE];
    uint32_t crc = 0;
    const int64_t end = index_start(array, shard) + index_size(array) - CRC_SIZE;
    for (int64_t at = index_start(array, shard); at < end; at += INDEX_PIECE) {
        TRY(bytes_read(shard, at, smaller(end - at, INDEX_PIECE), piece));
        crc = crc32c_update(crc, piece, smaller(end - at, INDEX_PIECE));
    }
    TRY(bytes_read(shard, end, CRC_SIZE, piece));
    if (little_endian(piece, CRC_SIZE) != crc)
        return FAIL(shard->path,
                    "the shard is truncated or damaged: its index does not match its checksum");
    return DONE;
}

static outcome check_index(array_files *files, byte_source *shard)
{
    if (shard->size < index_size(&files->array))
        return FAIL(shard->path, "the shard is truncated: it is shorter than its index");
    file_version *slot = &files->verified[shard->version.identity.inode % VERIFIED_SHARDS];
    pthread_mutex_lock(&files->lock);
    const bool is_verified = memcmp(slot, &shard->version, sizeof *slot) == 0;
    pthread_mutex_unlock(&files->lock);
    if (is_verified || files->array.index_codecs.outer_checksums == 0)
        return DONE;
    TRY(verify_index(&files->array, shard));
    pthread_mutex_lock(&files->lock);
    *slot = shard->version;
    pthread_mutex_unlock(&files->lock);
    return DONE;
}

static void make_key(const array_files *files, chunk_index place, char *key)
{
    const zarr_array *array = &files->array;
    key = stpcpy(stpcpy(key, files->path.text), array->has_key_prefix ? "c" : "");
    for (int axis = 0; axis < array->axes.count; axis++) {
        if (axis > 0 || array->has_key_prefix)
            *key++ = array->separator;
        key += sprintf(key, "%lld",
                       (long long)(chunks_place_along(place, &array->axes, axis) /
                                   array->chunks_in_file[axis]));
    }
}

static void close_file(chunk_decoder *decoder)
{
    decoder->key[0] = '\0';
    bytes_close(&decoder->file);
}

/* Leaves the decoder with no file if it is missing. */
static outcome open_file(array_files *files, chunk_decoder *decoder, chunk_index place)
{
    char key[LONGEST_KEY];
    make_key(files, place, key);
    if (files->array.is_sharded && strcmp(key, decoder->key) == 0)
        return DONE;
    close_file(decoder);
    TRY(link_find(&files->base, key, &decoder->target));
    if (decoder->target.path[0] != '\0')
        TRY(bytes_open(decoder->target.path, &decoder->file));
    if (decoder->file.path != NULL && files->array.is_sharded)
        TRY(check_index(files, &decoder->file));
    memcpy(decoder->key, key, strlen(key) + 1);
    return DONE;
}

static outcome look_up(const zarr_array *array, byte_source *shard, chunk_index place,
                       byte_range *range)
{
    int64_t number = 0;
    for (int i = 0; i < array->axes.count; i++) {
        const int axis = array->index_codecs.order[i];
        const int64_t count = array->chunks_in_file[axis];
        number = number * count + chunks_place_along(place, &array->axes, axis) % count;
    }
    uint8_t entry[INDEX_ENTRY_SIZE];
    TRY(bytes_read(shard, index_start(array, shard) + number * INDEX_ENTRY_SIZE, sizeof entry,
                   entry));
    const bool big_endian = array->index_codecs.big_endian;
    *range =
        (byte_range){stored_number(entry, 8, big_endian), stored_number(entry + 8, 8, big_endian)};
    const uint64_t size = (uint64_t)shard->size;
    if ((range->offset & range->size) != NO_ENTRY &&
        (range->offset > size || range->size > size - range->offset))
        return FAIL(shard->path, "the shard is truncated or damaged: a chunk lies past its end");
    return DONE;
}

/* Each of the `count` checksums is that of all that comes before it. */
static outcome verify(const char *path, const uint8_t *bytes, int64_t size, int count)
{
    for (int64_t end = size; end < size + (int64_t)CRC_SIZE * count; end += CRC_SIZE)
        if (crc32c_update(0, bytes, end) != little_endian(bytes + end, CRC_SIZE))
            return FAIL(path, "a chunk is truncated or damaged: it does not match its checksum");
    return DONE;
}

static outcome unpack(const zarr_array *array, chunk_decoder *decoder, byte_range range,
                      void *elements)
{
    const codec_chain *codecs = &array->codecs;
    const char *path = decoder->file.path;
    const int64_t size = array->chunk_size;
    const int64_t packed = (int64_t)range.size - (int64_t)CRC_SIZE * codecs->outer_checksums;
    /* No compressor adds as much as this. */
    const int64_t most = size + size / 4 + (64 << 10);
    if (codecs->compression == UNCOMPRESSED ? packed != size : packed < 1 || packed > most)
        return FAIL(path, "a chunk is truncated or damaged: %llu bytes cannot hold its %lld",
                    (unsigned long long)range.size, (long long)size);
    if (codecs->compression == UNCOMPRESSED && codecs->outer_checksums == 0)
        return bytes_read(&decoder->file, (int64_t)range.offset, size, elements);
    TRY(reserve(&decoder->stored, (int64_t)range.size));
    TRY(bytes_read(&decoder->file, (int64_t)range.offset, (int64_t)range.size,
                   decoder->stored.bytes));
    TRY(verify(path, decoder->stored.bytes, packed, codecs->outer_checksums));
    const int64_t unpacked = size + (int64_t)CRC_SIZE * codecs->inner_checksums;
    if (unpacked > size)
        TRY(reserve(&decoder->checked, unpacked));
    void *bytes = unpacked > size ? decoder->checked.bytes : elements;
    if (!decompress(&decoder->decompressor, codecs->compression, decoder->stored.bytes, packed,
                    bytes, unpacked))
        return FAIL(path, "a chunk is truncated or damaged: it does not decompress to %lld bytes",
                    (long long)size);
    TRY(verify(path, bytes, size, codecs->inner_checksums));
    if (bytes != elements)
        memcpy(elements, bytes, (size_t)size);
    return DONE;
}

static outcome decode(void *source, void *state, chunk_index place, void *elements,
                      bool *is_missing)
{
    array_files *files = source;
    chunk_decoder *decoder = state;
    const zarr_array *array = &files->array;
    TRY(open_file(files, decoder, place));
    byte_range range = {0, (uint64_t)decoder->file.size};
    if (decoder->file.path != NULL && array->is_sharded)
        TRY(look_up(array, &decoder->file, place, &range));
    *is_missing = decoder->file.path == NULL || range.size == NO_ENTRY;
    if (*is_missing)
        return DONE;
    TRY(unpack(array, decoder, range, elements));
    const size_t size = vxp_type_size(array->type);
    if (array->codecs.big_endian != MACHINE_IS_BIG_ENDIAN)
        swap_elements(elements, array->chunk_size / (int64_t)size, size);
    const outcome result = bytes_check_version(&decoder->file);
    if (result != DONE || !array->is_sharded)
        close_file(decoder);
    return result;
}

static void release_decoder(void *state)
{
    chunk_decoder *decoder = state;
    bytes_close(&decoder->file);
    free(decoder->stored.bytes);
    free(decoder->checked.bytes);
    decompressor_release(&decoder->decompressor);
}

static void release(void *state)
{
    array_files *files = state;
    pthread_mutex_destroy(&files->lock);
    free(files);
}

/* The separator in the first of a folder's names that could be a chunk's, or 0. */
static char find_separator(os_folder *folder, bool has_key_prefix)
{
    const char *name = NULL;
    for (int i = 0; i < NAMES_LOOKED_AT && (name = os_next_name(folder)) != NULL; i++) {
        const size_t first = has_key_prefix ? *name == 'c' : strspn(name, "0123456789");
        if (first > 0 && name[first] == '\0')
            return '/';
        if (first > 0 && name[first] == '.' && isdigit((unsigned char)name[first + 1]))
            return '.';
    }
    return 0;
}

/* A wrong separator would make every chunk seem missing. Zarr 2 had folders of chunks before its
 * metadata could say so. */
static outcome settle_separator(array_files *files)
{
    zarr_array *array = &files->array;
    const char *subject = files->base.subject;
    link_target target;
    TRY(link_follow(&files->base, files->path.text, &target));
    os_folder *folder = os_open_folder(target.path);
    char found = array->separator;
    if (folder != NULL) {
        found = find_separator(folder, array->has_key_prefix);
        os_close_folder(folder);
    }
    if (found == 0)
        report(subject, "the array has no chunks, so all of it is its fill value");
    if (array->separator == 0)
        array->separator = found == '/' ? '/' : '.';
    if (found != 0 && found != array->separator && (array->axes.count > 1 || array->has_key_prefix))
        return FAIL(subject, "its chunks' names have the separator \"%c\", but it states \"%c\"",
                    found, array->separator);
    return DONE;
}

outcome voxels_attach(image_reader *reader, const zarr_store *store, const node_path *path,
                      const zarr_array *array)
{
    array_files *files = allocate(1, sizeof *files);
    if (files == NULL)
        return FAILED;
    files->base = store->base;
    files->path = *path;
    files->array = *array;
    pthread_mutex_init(&files->lock, NULL);
    reader->state = files;
    reader->release = release;
    TRY(settle_separator(files));

    const axis_list named = axes_named(&array->axes);
    raw_take_lengths(reader, &named);
    reader->type = array->type;
    chunk_format format = {.decode = decode,
                           .source = files,
                           .decoder_size = sizeof(chunk_decoder),
                           .release_decoder = release_decoder};
    chunks_lay_out(&format, &array->axes, array->chunk_shape, array->codecs.order, array->type);
    memcpy(format.fill, array->fill, sizeof format.fill);
    return chunks_attach(reader, &format);
}
