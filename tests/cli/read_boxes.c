/* Usage: read_boxes FILE [BOXES [AXES]] [level=N] [series=N] [dataset=NAME]
 *
 * Writes a line with the type and the lengths of frame, channel, z, y and x, then every voxel.
 * Fails unless random boxes of each volume, BOXES of them or 40, agree with the whole. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../tools/messages.h"
#include "../harness/random.h"
#include "io/formats.h"
#include "io/open.h"
#include "text.h"

/* Whole axes and single steps take paths of their own, so each comes up often. */
static void draw_range(generator *random, int64_t length, int64_t *first, int64_t *count)
{
    const int64_t kind = draw_between(random, 0, 3);
    *count = kind == 0 ? length : draw_between(random, 1, kind == 1 ? 1 : length);
    *first = draw_between(random, 0, length - *count);
}

static bool agrees(const image_reader *reader, const vxp_file_region *box, const char *part,
                   const char *whole)
{
    const size_t size = vxp_type_size(reader->type);
    const vxp_int3 first = box->origin;
    for (int64_t z = first.z; z < first.z + box->shape.z; z++)
        for (int64_t y = first.y; y < first.y + box->shape.y; y++, part += box->shape.x * size)
            if (memcmp(part, whole + ((z * reader->shape.y + y) * reader->shape.x + first.x) * size,
                       box->shape.x * size) != 0)
                return false;
    return true;
}

static outcome check_box(image_reader *reader, vxp_file_region box, generator *random,
                         const char *whole)
{
    draw_range(random, reader->shape.z, &box.origin.z, &box.shape.z);
    draw_range(random, reader->shape.y, &box.origin.y, &box.shape.y);
    draw_range(random, reader->shape.x, &box.origin.x, &box.shape.x);
    char *part = allocate(region_voxels(&box), vxp_type_size(reader->type));
    outcome result = part != NULL ? reader_read(reader, &box, part) : FAILED;
    if (result == DONE && !agrees(reader, &box, part, whole))
        result = FAIL(reader->path, "the box of %s at %s differs from the whole",
                      format_shape(box.shape, 3).text, format_shape(box.origin, 3).text);
    free(part);
    return result;
}

static outcome check_volumes(image_reader *reader, int64_t boxes, char *whole)
{
    generator random = {1};
    for (int64_t i = 0; i < reader->frames * reader->channels; i++) {
        const vxp_file_region all = {
            i / reader->channels, i % reader->channels, {0, 0, 0}, reader->shape};
        TRY(reader_read(reader, &all, whole));
        for (int64_t box = 0; box < boxes; box++)
            TRY(check_box(reader, all, &random, whole));
        fwrite(whole, vxp_type_size(reader->type), (size_t)reader_voxels(reader), stdout);
    }
    return DONE;
}

static bool take_choice(const char *text, image_choice *choice)
{
    if (starts_with(text, "dataset="))
        choice->dataset = strchr(text, '=') + 1;
    else if (starts_with(text, "series="))
        choice->has_series = parse_count(strchr(text, '=') + 1, &choice->series);
    else
        return starts_with(text, "level=") && parse_count(strchr(text, '=') + 1, &choice->level);
    return true;
}

int main(int argc, char **argv)
{
    messages_start(NULL);
    int64_t boxes = 40;
    reader_options options = {0};
    while (argc > 2 && take_choice(argv[argc - 1], &options.choice))
        argc--;
    if (argc < 2 || (argc > 2 && !parse_count(argv[2], &boxes)) ||
        (argc > 3 && !axes_parse(argv[3], &options.axes)))
        return MISUSE(NULL, "usage: read_boxes FILE [BOXES [AXES]]");
    image_reader reader;
    TRY(reader_open(argv[1], &options, &reader));
    printf("%s %lld,%lld,%s\n", vxp_type_name(reader.type), (long long)reader.frames,
           (long long)reader.channels, format_shape(reader.shape, 3).text);
    char *whole = allocate(reader_voxels(&reader), vxp_type_size(reader.type));
    const outcome result = whole != NULL ? check_volumes(&reader, boxes, whole) : FAILED;
    free(whole);
    reader_close(&reader);
    return (int)result;
}
