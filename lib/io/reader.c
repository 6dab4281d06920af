#include "reader.h"

#include <stdlib.h>

#include "chunks.h"

static outcome check_choice(const char *path, const char *name, int64_t chosen, int64_t count)
{
    if (chosen < count)
        return DONE;
    if (count == 1)
        return MISUSE(path, "--%s is %lld, but there is only %s 0", name, (long long)chosen, name);
    return MISUSE(path, "--%s is %lld, but the file has 0 to %lld", name, (long long)chosen,
                  (long long)count - 1);
}

outcome reader_set_levels(image_reader *reader, int64_t count)
{
    reader->levels = count;
    return check_choice(reader->path, "level", reader->choice.level, count);
}

outcome reader_set_series(image_reader *reader, int64_t count)
{
    reader->series = count;
    return check_choice(reader->path, "series", reader->choice.series, count);
}

outcome reader_choose_series(image_reader *reader, int64_t count, int64_t usual, int64_t candidates)
{
    const bool is_chosen = reader->choice.has_series || reader->choice.series != 0;
    if (!is_chosen)
        reader->choice.series = usual;
    TRY(reader_set_series(reader, count));
    if (!is_chosen && candidates > 1 && reader->choice.is_map)
        return MISUSE(reader->path, "it has %lld images, so save one alone, or choose it %s",
                      (long long)count, how_to_name_a_dataset(reader));
    if (!is_chosen && candidates > 1 && !reader->is_plane)
        report(reader->path,
               "reading series %lld of %lld, counted from 0: choose one with --series",
               (long long)usual, (long long)count);
    return DONE;
}

outcome reader_turn_to_file(image_reader *reader, const char *path)
{
    TRY(file_set_add(&reader->files, reader->bytes.version.identity));
    bytes_close(&reader->bytes);
    const outcome result = bytes_open(path, &reader->bytes);
    if (reader->bytes.path != NULL)
        reader->bytes.path = reader->path;
    return result;
}

/* The bytes and the files remain the outer reader's, which the inner one only borrows. */
static void release_wrapped(void *state)
{
    const image_reader *inner = state;
    inner->release(inner->state);
    free(state);
}

void *reader_wrap(image_reader *reader, size_t size,
                  outcome (*read)(image_reader *, const vxp_file_region *, void *))
{
    image_reader *inner = allocate(1, size);
    if (inner == NULL)
        return NULL;
    *inner = *reader;
    reader->state = inner;
    reader->release = release_wrapped;
    reader->read = read;
    return inner;
}

void reader_close(image_reader *reader)
{
    chunks_close(reader->chunks);
    if (reader->release != NULL)
        reader->release(reader->state);
    bytes_close(&reader->bytes);
    free(reader->files.files);
    *reader = (image_reader){0};
}

outcome reader_read(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    TRY(reader->read(reader, region, voxels));
    return reader->bytes.path != NULL ? bytes_check_version(&reader->bytes) : DONE;
}
