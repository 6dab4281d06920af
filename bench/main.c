/* Runs the selected groups on each back end. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "digest.h"
#include "groups.h"
#include "table.h"

static const struct group {
    const char *name;
    void (*run)(const backend *on);
} groups[] = {
#define GROUP(name) {#name, bench_##name},
#include "groups.h"
};

static const struct key {
    const char *name, *help;
} keys[] = {
    {"backend", "cpu,cuda"},
    {"group", "any of those below"},
    {"input", "spots,noise,ramp,flat"},
    {"type", "float32,uint16,uint8"},
    {"shape", "odd,thin,image, beside the cube"},
    {"case", "the cliffs: radii,int16,float16,float64,offset,crop,mask,ties,minima,passing,stack"},
    {"stack", "a .npy volume of uint16, which the cliffs tile to size"},
    {"radius", "any, each as R or ZxYxX"},
    {"work", "for auto: spots,noise,gaussian2,gaussian8,log1,log2,log8,dog2,filter2"},
    {"side", "for auto: those of the cubes"},
    {"start", "for auto: cold,warm"},
    {"fresh", "how auto tells a fresh process which back end to time"},
    {"runs", "timed runs of each case (9)"},
    {"threads", "on the CPU (OpenMP's choice)"},
    {"format", "tsv, for a line a case"},
    {"save", "a file for the raw bytes of the last input"},
};

static char **arguments;

static bool has_key(const char *given, const char *key)
{
    return strncmp(given, key, strlen(key)) == 0 && given[strlen(key)] == '=';
}

const char *argument(const char *key, const char *fallback)
{
    for (char **given = arguments; *given != NULL; given++)
        if (has_key(*given, key))
            fallback = *given + strlen(key) + 1;
    return fallback;
}

bool is_selected(const char *key, const char *value)
{
    for (const char *item = argument(key, value); *item != '\0';) {
        const size_t length = strcspn(item, ",");
        if (length == strlen(value) && strncmp(item, value, length) == 0)
            return true;
        item += length + (item[length] == ',');
    }
    return false;
}

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)fputs("voxpeak-bench: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    exit(EXIT_FAILURE);
}

void require(const vxp_context *context, vxp_status status)
{
    if (status != VXP_OK)
        fail("%s", vxp_context_error(context));
}

void search_into(vxp_context *context, const vxp_array *array, const vxp_find_options *options,
                 vxp_peaks **peaks)
{
    require(context, *peaks == NULL ? vxp_find_peaks(context, array, options, peaks)
                                    : vxp_find_peaks_into(context, array, options, *peaks));
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (memory == NULL)
        fail("out of memory");
    return memory;
}

vxp_array allocate_array(const backend *on, const vxp_array *like, vxp_memory memory)
{
    vxp_array array;
    require(on->context, vxp_array_allocate(on->context, like, memory, &array));
    return array;
}

static bool arguments_are_known(void)
{
    for (char **given = arguments; *given != NULL; given++) {
        bool known = false;
        for (int i = 0; i < COUNT_OF(keys); i++)
            known |= has_key(*given, keys[i].name);
        if (!known)
            return false;
    }
    return true;
}

static int usage(void)
{
    (void)fputs("usage: voxpeak-bench [KEY=VALUE[,VALUE...]]...\n", stderr);
    for (int i = 0; i < COUNT_OF(keys); i++)
        (void)fprintf(stderr, "  %-8s %s\n", keys[i].name, keys[i].help);
    (void)fputs("groups:", stderr);
    for (int i = 0; i < COUNT_OF(groups); i++)
        (void)fprintf(stderr, " %s", groups[i].name);
    (void)fputc('\n', stderr);
    return 2;
}

static void run_backend(backend on)
{
    const vxp_status status = vxp_context_create(on.name, &on.context);
    if (status == VXP_ERROR_UNAVAILABLE && argument("backend", NULL) == NULL) {
        print_remark("%s: skipped: %s", on.name, vxp_context_error(NULL));
        return;
    }
    require(NULL, status);
    require(on.context, vxp_context_set_threads(on.context, chosen_threads()));
    print_remark("%s: %s", on.name, vxp_context_describe(on.context));
    for (int i = 0; i < COUNT_OF(groups); i++)
        if (is_selected("group", groups[i].name))
            groups[i].run(&on);
    vxp_context_destroy(on.context);
}

int main(int argc, char **argv)
{
    static const backend backends[] = {{"cpu", false, NULL, VXP_MEMORY_HOST},
                                       {"cuda", true, NULL, VXP_MEMORY_DEVICE}};
    arguments = argv + (argc > 0);
    if (!arguments_are_known())
        return usage();
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; i < COUNT_OF(backends); i++)
        if (is_selected("backend", backends[i].name))
            run_backend(backends[i]);
    close_list_readers();
    return finish_table();
}
