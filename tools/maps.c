#include "maps.h"

#include <string.h>
#include <voxpeak/operations.h>

#include "mask.h"
#include "numbers.h"

#define FLOATS_AT_ONCE 1024

static outcome open_file(const char *option, const char *path, const vxp_file *image, file_map *map)
{
    TRY(mask_open(option, path, image, &map->file));
    map->source = map->file;
    return DONE;
}

static outcome open_sample(const sample_setting *sample, vxp_file *image, file_map *map)
{
    if (sample->path != NULL)
        return open_file("sample", sample->path, image, map);
    if (sample->channel >= image->channels)
        return MISUSE(image->path,
                      "--sample %s is channel %lld, but the file has %lld, counted from 0",
                      sample->name, (long long)sample->channel, (long long)image->channels);
    map->source = image;
    map->channel = sample->channel;
    return DONE;
}

/* Fiji, for one, saves labels as floats. */
static bool holds_float_labels(const file_maps *maps, int number)
{
    return number == VXP_MAP_LABELS && is_float_type(maps->of[number].source->type);
}

outcome maps_open(const find_settings *settings, vxp_file *image, file_maps *maps,
                  vxp_find_options *options)
{
    file_map *thresholds = &maps->of[VXP_MAP_THRESHOLD], *labels = &maps->of[VXP_MAP_LABELS];
    if (settings->threshold_map != NULL) {
        TRY(open_file("threshold-map", settings->threshold_map, image, thresholds));
        options->threshold_map = &thresholds->form;
    }
    if (settings->labels != NULL) {
        TRY(open_file("labels", settings->labels, image, labels));
        options->labels = &labels->form;
    }
    for (int i = 0; i < settings->samples.count; i++) {
        file_map *sample = &maps->of[VXP_MAP_SAMPLES + i];
        TRY(open_sample(&settings->samples.each[i], image, sample));
        maps->samples[i] = (vxp_named_array){settings->samples.each[i].name, &sample->form};
        options->samples = maps->samples;
        options->sample_count = i + 1;
    }
    for (int number = 0; number < MOST_MAPS; number++) {
        const vxp_file *source = maps->of[number].source;
        if (source != NULL)
            maps->of[number].form =
                view_of(NULL, holds_float_labels(maps, number) ? VXP_I64 : source->type,
                        source->shape, axes_of(source->shape));
    }
    return DONE;
}

bool maps_are_cached(const file_maps *maps)
{
    for (const file_map *map = maps->of; map < maps->of + MOST_MAPS; map++)
        if (map->source != NULL && !map->source->is_cached)
            return false;
    return true;
}

/* Widens `count` floats to int64_t where they lie, from the last to the first. */
static outcome make_integers(const vxp_file *file, vxp_context *context, int64_t count,
                             char *elements)
{
    const size_t size = vxp_type_size(file->type);
    while (count > 0) {
        const int64_t some = smaller(count, FLOATS_AT_ONCE);
        count -= some;
        float narrow[FLOATS_AT_ONCE] = {0};
        double wide[FLOATS_AT_ONCE];
        const vxp_array from = vxp_array_1d(elements + (size_t)count * size, file->type, some);
        const vxp_array to = vxp_array_1d(narrow, VXP_F32, some);
        if (file->type == VXP_F64)
            memcpy(wide, from.data, (size_t)some * size);
        else
            TRY(library_outcome(context, vxp_array_convert(context, &from, &to)));
        for (int64_t i = 0; i < some; i++) {
            const double value = file->type == VXP_F64 ? wide[i] : narrow[i];
            if (!(fabs(value) < 0x1p63) || value != (double)(int64_t)value)
                return FAIL(file->path, "--labels takes an image of integers, but this has %g",
                            value);
            ((int64_t *)elements)[count + i] = (int64_t)value;
        }
    }
    return DONE;
}

outcome maps_read(const file_maps *maps, int number, vxp_file_region region, void *elements)
{
    const file_map *map = &maps->of[number];
    region.frame = map->source->frames > 1 ? region.frame : 0;
    region.channel = map->channel;
    TRY(image_read(map->source, &region, elements));
    if (!holds_float_labels(maps, number))
        return DONE;
    /* The search's own context is in use. */
    vxp_context *context = NULL;
    outcome result = library_outcome(NULL, vxp_context_create("cpu", &context));
    if (result == DONE)
        result = make_integers(map->source, context, region_voxels(&region), elements);
    vxp_context_destroy(context);
    return result;
}

void maps_close(file_maps *maps)
{
    for (file_map *map = maps->of; map < maps->of + MOST_MAPS; map++)
        vxp_file_close(map->file);
}
