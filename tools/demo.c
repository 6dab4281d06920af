#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <voxpeak/list.h>

#include "commands.h"
#include "npy_header.h"
#include "numbers.h"
#include "options.h"
#include "os/files.h"
#include "peaks.h"
#include "progress.h"
#include "simulate.h"
#include "text.h"
#include "write/picture.h"
#include "write/preview.h"

#define VOLUME_NAME "volume.npy"
#define SHAPE vxp_int3_of(64, 256, 256)
#define SNR 5
#define MIN_DISTANCE 3     /* voxels */
#define MATCH_DISTANCE 3.0 /* voxels */
#define TIMED_RUNS 5

typedef struct score {
    int peaks, matches;
    double error; /* the sum of the matches' distances */
} score;

/* Peaks take spots one to one, strongest first. */
typedef struct matching {
    const vxp_double3 *spots;
    bool taken[SPOT_COUNT];
    score whole;
    score best; /* of the start of the list that has the highest F1 score */
} matching;

typedef struct demo {
    const char *folder;
    simulation simulated;
    vxp_context *context;
    vxp_peaks *peaks;
    double seconds;
    score raw, global, filtered;
} demo;

static double f1_score(score scored)
{
    return 2.0 * scored.matches / (scored.peaks + SPOT_COUNT);
}

static void match_peak(const vxp_peak *peak, void *state)
{
    matching *match = state;
    int nearest = -1;
    double least = MATCH_DISTANCE;
    for (int i = 0; i < SPOT_COUNT; i++) {
        const vxp_double3 spot = match->spots[i];
        const double distance =
            sqrt(pow(spot.z - peak->position.z, 2) + pow(spot.y - peak->position.y, 2) +
                 pow(spot.x - peak->position.x, 2));
        if (!match->taken[i] && distance <= least) {
            least = distance;
            nearest = i;
        }
    }
    match->whole.peaks++;
    if (nearest < 0)
        return;
    match->taken[nearest] = true;
    match->whole.matches++;
    match->whole.error += least;
    if (f1_score(match->whole) > f1_score(match->best))
        match->best = match->whole;
}

static outcome match_spots(const demo *job, matching *match)
{
    *match = (matching){.spots = job->simulated.spots};
    return peaks_visit(job->context, job->peaks, match_peak, match);
}

/* The search of find_spots() without its filter, and with the truth to choose the threshold. */
static outcome try_raw_maxima(demo *job, vxp_find_options options)
{
    TRY(library_outcome(
        job->context, vxp_find_peaks(job->context, &job->simulated.volume, &options, &job->peaks)));
    matching match;
    TRY(match_spots(job, &match));
    job->raw = match.best;
    return DONE;
}

/* The same search with one noise for the whole stack, which the dark ground decides. */
static outcome try_global_noise(demo *job, vxp_find_options options)
{
    options.noise = VXP_NOISE_GLOBAL;
    TRY(library_outcome(job->context, vxp_find_peaks_into(job->context, &job->simulated.volume,
                                                          &options, job->peaks)));
    matching match;
    TRY(match_spots(job, &match));
    job->global = match.whole;
    return DONE;
}

static outcome find_spots(demo *job, vxp_find_options options)
{
    double seconds[TIMED_RUNS];
    for (int run = 0; run < TIMED_RUNS; run++) {
        const double start = seconds_now();
        TRY(library_outcome(job->context, vxp_find_peaks_into(job->context, &job->simulated.volume,
                                                              &options, job->peaks)));
        seconds[run] = seconds_now() - start;
    }
    qsort(seconds, TIMED_RUNS, sizeof *seconds, compare_doubles);
    job->seconds = seconds[TIMED_RUNS / 2];
    matching match;
    TRY(match_spots(job, &match));
    job->filtered = match.whole;
    return DONE;
}

static outcome write_peaks(const demo *job, const output_file *output)
{
    vxp_list_options options = VXP_LIST_OPTIONS_INIT;
    options.name = output->name;
    vxp_list_source source = vxp_list_source_of(NULL);
    source.shape = SHAPE;
    vxp_list *list = NULL;
    vxp_status status = vxp_list_create(fileno(output->stream), &options, &list);
    if (status == VXP_OK)
        status = vxp_list_begin(list, &source);
    if (status == VXP_OK)
        status = vxp_list_add(list, 0, job->context, job->peaks);
    if (status == VXP_OK)
        status = vxp_list_finish(list);
    vxp_list_destroy(list);
    return file_outcome(status);
}

static outcome write_volume(const demo *job, const output_file *output)
{
    const vxp_array *volume = &job->simulated.volume;
    npy_write_header(output->stream, volume->type, volume->axes, volume->shape);
    fwrite(volume->data, vxp_type_size(volume->type), (size_t)voxels_of(SHAPE), output->stream);
    return DONE;
}

static outcome join(const demo *job, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", job->folder, name) >= PATH_MAX)
        return FAIL(job->folder, "the name is too long");
    return DONE;
}

static outcome write_preview(const demo *job, const output_file *output)
{
    char path[PATH_MAX];
    TRY(join(job, VOLUME_NAME, path));
    vxp_file *image = NULL;
    TRY(image_open(path, NULL, &image));
    const search_request request = {.options = VXP_FIND_OPTIONS_INIT};
    const outcome result = preview_write(output, image, &request, job->context, job->peaks);
    vxp_file_close(image);
    return result;
}

static outcome write_truth(const demo *job, const output_file *output)
{
    fputs("z,y,x\n", output->stream);
    for (int i = 0; i < SPOT_COUNT; i++) {
        const vxp_double3 spot = job->simulated.spots[i];
        fprintf(output->stream, "%s,%s,%s\n", format_number(spot.z).text,
                format_number(spot.y).text, format_number(spot.x).text);
    }
    return DONE;
}

static outcome write_file(const demo *job, const char *name,
                          outcome (*write)(const demo *, const output_file *))
{
    char path[PATH_MAX];
    TRY(join(job, name, path));
    output_file output;
    TRY(output_open(path, &output));
    TRY(output_close(&output, 1, write(job, &output)));
    printf("wrote      %s\n", path);
    return DONE;
}

static void print_results(const demo *job)
{
    const vxp_int3 shape = SHAPE;
    const score raw = job->raw;
    const score global = job->global;
    const score found = job->filtered;
    printf("simulated  %d spots, %g to %g times as high as the noise, in %d glowing cells: %s "
           "uint16\n",
           SPOT_COUNT, FAINTEST_SPOT, BRIGHTEST_SPOT, CELL_COUNT, format_shape(shape, 3).text);
    printf("unfiltered precision %.3f and recall %.3f, at the threshold that fits the truth best\n",
           raw.matches / (double)raw.peaks, raw.matches / (double)SPOT_COUNT);
    printf(
        "global     precision %.3f and recall %.3f, with --noise global added to the next line\n",
        global.matches / (double)global.peaks, global.matches / (double)SPOT_COUNT);
    printf("searched   --dog %g --snr %d --min-distance %d --refine parabola\n", SPOT_SIGMA, SNR,
           MIN_DISTANCE);
    printf("found      %d peaks, of which %d are within %g voxels of a spot of their own\n",
           found.peaks, found.matches, MATCH_DISTANCE);
    printf("precision  %.3f\n", found.matches / (double)found.peaks);
    printf("recall     %.3f\n", found.matches / (double)SPOT_COUNT);
    printf("error      %.3f voxels from the spot, on average\n", found.error / found.matches);
    printf("speed      %.2f ms, %.0f million voxels a second (the median of %d runs)\n",
           1e3 * job->seconds, 1e-6 * (double)voxels_of(shape) / job->seconds, TIMED_RUNS);
    printf("back end   %s: %s\n", vxp_peaks_backend(job->peaks),
           vxp_context_describe(job->context));
}

static outcome run(demo *job)
{
    TRY(library_outcome(NULL, vxp_context_create(NULL, &job->context)));
    if (!os_make_folder(job->folder) && errno != EEXIST)
        return FAIL(job->folder, "cannot make the folder: %s", strerror(errno));
    TRY(simulate(SHAPE, &job->simulated));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.min_distance = MIN_DISTANCE;
    options.refine = VXP_REFINE_PARABOLA;
    TRY(try_raw_maxima(job, options));
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(SPOT_SIGMA);
    options.snr = SNR;
    TRY(try_global_noise(job, options));
    TRY(find_spots(job, options));
    print_results(job);
    TRY(write_file(job, VOLUME_NAME, write_volume));
    TRY(write_file(job, "peaks.csv", write_peaks));
    TRY(write_file(job, "truth.csv", write_truth));
    if (PICTURES_ARE_BUILT)
        return write_file(job, "preview.png", write_preview);
    puts("no preview: voxpeak was built without libpng");
    return DONE;
}

outcome command_demo(int argc, char **argv)
{
    demo job = {0};
    TRY(options_parse(&(command_option){0}, argc, argv, NULL, &job.folder));
    if (job.folder == NULL)
        job.folder = "voxpeak-demo";
    const outcome result = run(&job);
    vxp_peaks_destroy(job.peaks);
    free(job.simulated.volume.data);
    vxp_context_destroy(job.context);
    return result;
}
