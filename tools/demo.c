#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "csv.h"
#include "options.h"
#include "simulate.h"
#include "text.h"

#define SHAPE vxp_int3_of(64, 256, 256)
#define RADIUS 2
#define THRESHOLD_SIGMAS 5
#define MATCH_DISTANCE 3.0 /* voxels */
#define TIMED_RUNS 9

typedef struct demo {
    const char *folder;
    simulation simulated;
    vxp_context *context;
    vxp_peaks *peaks;
    double seconds;
    int matches;
} demo;

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

static outcome find_spots(demo *job)
{
    vxp_context *context = job->context;
    const vxp_array *volume = &job->simulated.volume;
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.radius = vxp_int3_all(RADIUS);
    options.threshold = BACKGROUND + THRESHOLD_SIGMAS * NOISE_SIGMA;
    TRY(library_outcome(context, vxp_find_peaks(context, volume, &options, &job->peaks)));
    double seconds[TIMED_RUNS];
    for (int run = 0; run < TIMED_RUNS; run++) {
        const double start = seconds_now();
        TRY(library_outcome(context, vxp_find_peaks_into(context, volume, &options, job->peaks)));
        seconds[run] = seconds_now() - start;
    }
    qsort(seconds, TIMED_RUNS, sizeof *seconds, compare_doubles);
    job->seconds = seconds[TIMED_RUNS / 2];
    return DONE;
}

/* The nearest spot within MATCH_DISTANCE that is not yet taken, or -1. */
static int nearest_spot(const vxp_double3 *spots, const bool *taken, vxp_double3 place)
{
    int nearest = -1;
    double least = MATCH_DISTANCE;
    for (int i = 0; i < SPOT_COUNT; i++) {
        const double distance =
            hypot(spots[i].z - place.z, hypot(spots[i].y - place.y, spots[i].x - place.x));
        if (!taken[i] && distance <= least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

static outcome match_spots(demo *job)
{
    bool taken[SPOT_COUNT] = {false};
    for (int64_t i = 0; i < vxp_peaks_count(job->peaks); i++) {
        vxp_peak peak;
        TRY(library_outcome(job->context, vxp_peaks_read(job->context, job->peaks, i, 1, &peak)));
        const int spot = nearest_spot(job->simulated.spots, taken, peak.position);
        if (spot >= 0) {
            taken[spot] = true;
            job->matches++;
        }
    }
    return DONE;
}

static outcome write_peaks(const demo *job, const output_file *output)
{
    const list_layout layout = {.axes = 3};
    csv_write_header(output, &layout);
    return csv_write_rows(output, &layout, job->context, job->peaks, 0);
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
    if (snprintf(path, sizeof path, "%s/%s", job->folder, name) >= (int)sizeof path)
        return FAIL(job->folder, "the name is too long");
    output_file output;
    TRY(output_open(path, &output));
    TRY(output_close(&output, write(job, &output)));
    printf("wrote      %s\n", path);
    return DONE;
}

static void print_results(const demo *job)
{
    const vxp_int3 shape = SHAPE;
    const long long count = vxp_peaks_count(job->peaks);
    printf("simulated  %d spots in %s uint16 voxels, %g to %g times as high as the noise\n",
           SPOT_COUNT, format_shape(shape, 3).text, FAINTEST_SPOT / NOISE_SIGMA,
           BRIGHTEST_SPOT / NOISE_SIGMA);
    printf("searched   radius %d, threshold %g (the known background + %d times the noise)\n",
           RADIUS, vxp_peaks_threshold(job->peaks, 0), THRESHOLD_SIGMAS);
    printf("found      %lld peaks, of which %d are within %g voxels of a spot of their own\n",
           count, job->matches, MATCH_DISTANCE);
    printf("precision  %.3f\n", job->matches / (double)count);
    printf("recall     %.3f\n", job->matches / (double)SPOT_COUNT);
    printf("speed      %.2f ms, %.0f million voxels a second (the median of %d warm runs)\n",
           1e3 * job->seconds, 1e-6 * (double)(shape.z * shape.y * shape.x) / job->seconds,
           TIMED_RUNS);
    printf("back end   %s: %s\n", vxp_peaks_backend(job->peaks),
           vxp_context_describe(job->context));
}

static outcome run(demo *job)
{
    TRY(library_outcome(NULL, vxp_context_create(NULL, &job->context)));
    if (mkdir(job->folder, 0777) != 0 && errno != EEXIST)
        return FAIL(job->folder, "cannot make the folder: %s", strerror(errno));
    TRY(simulate(SHAPE, &job->simulated));
    TRY(find_spots(job));
    TRY(match_spots(job));
    print_results(job);
    TRY(write_file(job, "peaks.csv", write_peaks));
    return write_file(job, "truth.csv", write_truth);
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
