#include "regroup.h"

#include <string.h>

#include "formats.h"

typedef struct regrouped {
    image_reader inner;
    plane_index steps; /* in planes of the row */
} regrouped;

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    regrouped *state = reader->state;
    image_reader *inner = &state->inner;
    const plane_index steps = state->steps;
    const int64_t first =
        region->frame * steps.frame + region->channel / inner->channels * steps.channel;
    const size_t plane_size = region->shape.y * region->shape.x * vxp_type_size(reader->type);
    vxp_file_region part = *region;
    part.channel %= inner->channels;
    for (int64_t z = 0; z < region->shape.z; z += part.shape.z) {
        const int64_t plane = first + (region->origin.z + z) * steps.z;
        part.frame = plane / inner->shape.z;
        part.origin.z = plane % inner->shape.z;
        part.shape.z =
            steps.z == 1 ? smaller(region->shape.z - z, inner->shape.z - part.origin.z) : 1;
        TRY(inner->read(inner, &part, (char *)voxels + z * plane_size));
    }
    return DONE;
}

/* The axes within a plane keep their order, after those of `outer`. */
static void name_axes(image_reader *reader, const axis_list *outer)
{
    char letters[sizeof reader->axes] = "";
    memcpy(letters, outer->letters, (size_t)outer->count);
    for (const char *letter = reader->axes; *letter != '\0'; letter++)
        if (strchr("TZ", *letter) == NULL && strchr(letters, *letter) == NULL)
            letters[strlen(letters)] = *letter;
    memcpy(reader->axes, letters, sizeof letters);
}

outcome regroup(image_reader *reader, const axis_list *outer)
{
    plane_index lengths = {1, 1, 1};
    plane_index steps = {0};
    int64_t step = 1;
    for (int i = outer->count - 1; i >= 0; step *= outer->lengths[i--]) {
        *along(&lengths, outer->letters[i]) = outer->lengths[i];
        *along(&steps, outer->letters[i]) = step;
    }
    if (reader->frames == 1 && lengths.z == reader->shape.z)
        return DONE;
    regrouped *state = reader_wrap(reader, sizeof *state, read_region);
    if (state == NULL)
        return FAILED;
    state->steps = steps;
    name_axes(reader, outer);
    reader->frames = lengths.frame;
    reader->channels *= lengths.channel;
    reader->shape.z = lengths.z;
    reader->has_separate_frames &= reader->grain.z == 1;
    reader->grain.z = smaller(reader->grain.z, lengths.z);
    return DONE;
}

/* The user may name the channels that each plane has itself, on either side of YX. */
static axis_list without_own_channels(const image_reader *reader, int outer)
{
    const axis_list *given = reader->given_axes;
    const bool names_them = reader->channels > 1 &&
                            (given->letters[given->count - 1] == 'C' ||
                             (given->count > outer + 2 && strstr(given->letters, "CYX") != NULL));
    axis_list rest = {0};
    for (int i = 0; i < given->count; i++)
        if (!names_them || given->letters[i] != 'C' ||
            (given->lengths[i] != 0 && given->lengths[i] != reader->channels))
            axes_append(&rest, given->letters[i], given->lengths[i]);
    return rest;
}

outcome regroup_as_given(image_reader *reader, const axis_list *outer)
{
    const axis_list given = without_own_channels(reader, outer->count);
    if (strcmp(given.letters + given.count - 2, "YX") != 0)
        return MISUSE(reader->path, "--axes has to end in YX for this format (%s)", reader->format);
    axis_list stored = *outer;
    axes_append(&stored, 'Y', reader->shape.y);
    axes_append(&stored, 'X', reader->shape.x);
    axis_list fitted;
    TRY(axes_fit(reader->path, &given, &stored, &fitted));
    fitted.count -= 2;
    if (fitted.lengths[fitted.count] != reader->shape.y ||
        fitted.lengths[fitted.count + 1] != reader->shape.x)
        return MISUSE(reader->path, "--axes has too few letters for its planes");
    return regroup(reader, &fitted);
}
