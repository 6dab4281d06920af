#include "raw.h"

#include <stdlib.h>
#include <string.h>

#include "box.h"

double raw_size(const image_reader *reader)
{
    const vxp_int3 shape = reader->shape;
    return (double)reader->frames * (double)reader->channels * (double)shape.z * (double)shape.y *
           (double)shape.x * (double)vxp_type_size(reader->type);
}

outcome raw_check_size(const image_reader *reader, int64_t offset)
{
    const double needed = (double)offset + raw_size(reader);
    if (needed > (double)reader->bytes.size)
        return FAIL(reader->path,
                    "the file is truncated or corrupt: its header calls for %.0f bytes, but it "
                    "has %lld",
                    needed, (long long)reader->bytes.size);
    return DONE;
}

void raw_warn_of_surplus(const image_reader *reader, int64_t offset)
{
    const int64_t surplus = reader->bytes.size - offset - (int64_t)raw_size(reader);
    const int64_t plane = reader->shape.y * reader->shape.x * (int64_t)vxp_type_size(reader->type);
    if (surplus >= plane && !reader->is_plane)
        report(reader->path, "leaving out %lld bytes after the voxels that its header calls for",
               (long long)surplus);
}

outcome raw_read(byte_source *source, const raw_layout *layout, size_t size,
                 const vxp_file_region *region, void *voxels)
{
    const vxp_int3 steps = layout->steps;
    const vxp_int3 first = region->origin;
    const vxp_int3 end = {0, first.y + region->shape.y, first.x + region->shape.x};
    const vxp_int3 tile = layout->tile.x > 0 ? layout->tile : end;
    const int64_t plane = region->frame * layout->frame_step +
                          region->channel * layout->channel_step + first.z * steps.z;
    stored_box box = {
        .shape = region->shape, .steps = steps, .size = size, .big_endian = layout->big_endian};
    vxp_int3 apart = {region->shape.y * region->shape.x, region->shape.x, 1};
    /* In a single plane, whole tiles that lie side by side can be the planes of one box. */
    const bool stacks_tiles = layout->tile.x > 0 && region->shape.z == 1;
    if (stacks_tiles) {
        box.steps.z = layout->tile_steps.x;
        apart.z = tile.x;
    }
    for (int64_t y = first.y; y < end.y; y += box.shape.y) {
        box.shape.y = smaller(tile.y - y % tile.y, end.y - y);
        const int64_t row = plane + y / tile.y * layout->tile_steps.y + y % tile.y * steps.y;
        for (int64_t x = first.x, tiles = 1; x < end.x; x += tiles * box.shape.x) {
            box.shape.x = smaller(tile.x - x % tile.x, end.x - x);
            if (stacks_tiles)
                box.shape.z = tiles = box.shape.x == tile.x ? (end.x - x) / tile.x : 1;
            const int64_t element = row + x / tile.x * layout->tile_steps.x + x % tile.x * steps.x;
            box.offset = layout->offset + element * (int64_t)size;
            const int64_t place = (y - first.y) * region->shape.x + x - first.x;
            TRY(box_read(source, &box, (char *)voxels + place * size, apart));
        }
    }
    return DONE;
}

outcome raw_read_file(const char *path, file_version version, const raw_layout *layout, size_t size,
                      const vxp_file_region *region, void *voxels)
{
    byte_source bytes;
    outcome result = bytes_open(path, &bytes);
    bytes.version = version;
    if (result == DONE)
        result = raw_read(&bytes, layout, size, region, voxels);
    if (result == DONE)
        result = bytes_check_version(&bytes);
    bytes_close(&bytes);
    return result;
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    return raw_read(&reader->bytes, reader->state, vxp_type_size(reader->type), region, voxels);
}

outcome raw_attach(image_reader *reader, const raw_layout *layout)
{
    raw_layout *kept = allocate(1, sizeof *kept);
    if (kept == NULL)
        return FAILED;
    *kept = *layout;
    if (reader->release != NULL)
        reader->release(reader->state);
    reader->state = kept;
    reader->release = free;
    reader->read = read_region;
    reader->is_cached = bytes_are_cached(&reader->bytes);
    reader->grain = box_grain(&(stored_box){
        .shape = reader->shape, .steps = layout->steps, .size = vxp_type_size(reader->type)});
    return DONE;
}

static int64_t place_of(char letter)
{
    static const char letters[] = "TCZYX";
    return strchr(letters, letter) - letters;
}

void raw_take_lengths(image_reader *reader, const axis_list *axes)
{
    int64_t *const lengths[] = {&reader->frames, &reader->channels, &reader->shape.z,
                                &reader->shape.y, &reader->shape.x};
    reader->shape = vxp_int3_all(1);
    for (int i = 0; i < axes->count; i++)
        *lengths[place_of(axes->letters[i])] = axes->lengths[i];
    if (strchr(axes->letters, 'Y') != NULL && strchr(axes->letters, 'X') != NULL)
        memcpy(reader->axes, axes->letters, sizeof reader->axes);
}

outcome raw_attach_array(image_reader *reader, const axis_list *axes, bool is_fortran_order,
                         raw_layout layout)
{
    int64_t *const steps[] = {&layout.frame_step, &layout.channel_step, &layout.steps.z,
                              &layout.steps.y, &layout.steps.x};
    layout.steps = vxp_int3_all(1);
    int64_t step = 1;
    for (int i = 0; i < axes->count; i++) {
        const int axis = is_fortran_order ? i : axes->count - 1 - i;
        *steps[place_of(axes->letters[axis])] = step;
        step *= axes->lengths[axis];
    }
    return raw_attach(reader, &layout);
}

const raw_layout *raw_layout_of(const image_reader *reader)
{
    return reader->read == read_region && reader->bytes.gzip == NULL ? reader->state : NULL;
}
