/* OME-TIFF: chooses an image of the OME-XML, and finds the pages of its planes. They may be in
 * other files, and so may the XML. */
#include <stdio.h>
#include <stdlib.h>

#include "formats.h"
#include "ome_xml.h"
#include "os/paths.h"
#include "tiff_set.h"

#define NO_DIRECTORY (-1)
/* How often runs may list a plane, on average. It bounds the work. */
#define MOST_OVERLAP 16

/* A document, and which of the files that it names is the one that was opened. */
typedef struct ome_view {
    page_stack *stack;
    const ome_document *document;
    const char *own_uuid;
    const char *holder; /* the name of the file with the XML, or NULL for the opened one */
    bool names_one_file;
} ome_view;

typedef struct placed_run {
    const ome_run *run;
    const char *file_name; /* NULL for the opened file */
    page_range pages;      /* of that file */
} placed_run;

static bool names_one_file(const ome_document *document)
{
    const char *uuid = NULL;
    for (int64_t i = 0; i < document->run_count; i++) {
        const char *next = document->runs[i].uuid;
        if (uuid != NULL && next != NULL && strcmp(uuid, next) != 0)
            return false;
        uuid = next != NULL ? next : uuid;
    }
    return true;
}

/* A file's UUID survives renaming, but Micro-Manager's files do not state their own. */
static bool is_own(const ome_view *view, const ome_run *run)
{
    if (view->stack->directories == 0)
        return false;
    if (run->uuid == NULL)
        return view->holder == NULL;
    if (view->own_uuid[0] != '\0')
        return strcmp(view->own_uuid, run->uuid) == 0;
    return view->names_one_file || strcmp(run->file_name, os_last_name(view->stack->path)) == 0;
}

/* An image that does not say where its planes are has all the directories. */
static const ome_run *runs_of(const ome_view *view, const ome_image *image, int64_t *count)
{
    static const ome_run all = {.count = ALL_DIRECTORIES};
    *count = larger(image->runs, 1);
    return image->runs > 0 ? view->document->runs + image->first_run : &all;
}

static bool has_own_planes(const ome_view *view, const ome_image *image)
{
    int64_t count = 0;
    const ome_run *runs = runs_of(view, image, &count);
    for (int64_t i = 0; i < count; i++)
        if (is_own(view, &runs[i]))
            return true;
    return false;
}

static void take_spacing(page_stack *stack, const ome_image *image)
{
    stack->spacing = image->spacing;
    stack->spacing_source = "the OME-XML";
}

/* In a folder of planes, the XML describes them all, or refers to a file that does. */
static void describe_set(const ome_view *view)
{
    const ome_document *document = view->document;
    plane_set *set = &view->stack->set;
    memcpy(set->described_in, document->metadata_file, sizeof set->described_in);
    set->images = (int)document->image_count;
    if (set->images == 0)
        return;
    const int64_t *counts = document->images->counts;
    take_spacing(view->stack, document->images);
    set->size = (plane_index){larger(counts[STACK_Z], 1), larger(counts[STACK_C], 1),
                              larger(counts[STACK_T], 1)};
    for (int64_t i = 0; i < document->run_count; i++) {
        const ome_run *run = &document->runs[i];
        if (run->uuid == NULL || !is_own(view, run))
            continue;
        set->place = (plane_index){run->first[STACK_Z], run->first[STACK_C], run->first[STACK_T]};
        set->has_place = true;
    }
}

/* Unless the user chooses, a file stands for the first image that has planes in it. */
static outcome choose_image(const ome_view *view, const ome_image **image)
{
    page_stack *stack = view->stack;
    const ome_document *document = view->document;
    int64_t chosen = 0;
    int64_t held = stack->directories > 0 ? 0 : document->image_count;
    for (int64_t i = document->image_count - 1; i >= 0; i--)
        if (has_own_planes(view, &document->images[i])) {
            chosen = i;
            held++;
        }
    if (document->image_count == 0)
        return FAIL(stack->path, "the OME-XML describes no image");
    if (held == 0)
        return FAIL(stack->path,
                    "the OME-XML puts all planes in other files: this one was renamed, "
                    "or has a copy of their description");
    TRY(reader_choose_series(stack->reader, document->image_count, chosen, held));
    chosen = stack->reader->choice.series;
    *image = &document->images[chosen];
    if ((*image)->runs == 0 && chosen > 0)
        return FAIL(stack->path, "the OME-XML does not say where the planes of series %lld are",
                    (long long)chosen);
    return DONE;
}

static int compare_files(const void *a, const void *b)
{
    const char *left = ((const placed_run *)a)->file_name;
    const char *right = ((const placed_run *)b)->file_name;
    return left != NULL && right != NULL ? strcmp(left, right) : (left != NULL) - (right != NULL);
}

static int compare_runs(const void *a, const void *b)
{
    const ome_run *left = ((const placed_run *)a)->run;
    const ome_run *right = ((const placed_run *)b)->run;
    return (left > right) - (left < right);
}

/* Sorted by file for the while, so that each is listed once. */
static outcome find_files(const ome_view *view, placed_run *runs, int64_t count)
{
    page_stack *stack = view->stack;
    for (int64_t i = 0; i < count; i++) {
        const ome_run *run = runs[i].run;
        if (is_own(view, run))
            continue;
        runs[i].file_name = run->uuid != NULL ? run->file_name : view->holder;
        if (runs[i].file_name == NULL || runs[i].file_name[0] == '\0')
            return FAIL(stack->path, "the OME-XML puts planes in other files, but names none");
    }
    qsort(runs, (size_t)count, sizeof *runs, compare_files);
    page_range pages = {0, stack->directories};
    for (int64_t i = 0; i < count; i++) {
        if (runs[i].file_name != NULL && (i == 0 || compare_files(runs + i - 1, runs + i) != 0))
            TRY(tiff_set_add(stack->files, runs[i].file_name, &pages));
        runs[i].pages = pages;
    }
    qsort(runs, (size_t)count, sizeof *runs, compare_runs);
    return DONE;
}

static outcome missing_plane(const page_stack *stack, int64_t place)
{
    return FAIL(stack->path, "plane %lld of the OME-XML is not in the file%s", (long long)place,
                stack->files->member_count > 0 ? "s" : "");
}

static outcome take_axes(page_stack *stack, const ome_image *image, const placed_run *first)
{
    if (first->run->directory >= first->pages.count)
        return missing_plane(stack, 0);
    const tiff_page *page = &stack->files->pages[first->pages.first + first->run->directory];
    if (image->width != page->width || image->height != page->height)
        return FAIL(stack->path,
                    "the OME-XML gives a plane's size as %lld,%lld, but the first page has %u,%u",
                    (long long)image->height, (long long)image->width, page->height, page->width);
    stack_take_page(stack, page);
    memcpy(stack->counts, image->counts, sizeof stack->counts);
    stack->counts[STACK_C] = vxp_divide_up(stack->counts[STACK_C], larger(stack->samples, 1));
    if (!starts_with(image->order, "XY") || !stack_set_order(stack, image->order + 2))
        return FAIL(stack->path, "the OME-XML is corrupt: DimensionOrder is \"%s\"", image->order);
    if (stack_size(stack) < 1 || stack_size(stack) > (double)stack->files->count)
        return FAIL(stack->path,
                    "the OME-XML lists %.0f planes, but the file%s %lld: one is truncated, or the "
                    "OME-XML does not name them all (if each is a plane, name their folder)",
                    stack_size(stack), stack->files->member_count > 0 ? "s have" : " has",
                    (long long)stack->files->count);
    return DONE;
}

static outcome place_runs(page_stack *stack, const placed_run *runs, int64_t count)
{
    const int64_t planes = (int64_t)stack_size(stack);
    stack->directory_of = allocate(planes, sizeof *stack->directory_of);
    if (stack->directory_of == NULL)
        return FAILED;
    for (int64_t place = 0; place < planes; place++)
        stack->directory_of[place] = NO_DIRECTORY;
    int64_t listed = 0;
    for (const placed_run *placed = runs; placed < runs + count; placed++) {
        const ome_run *run = placed->run;
        for (int axis = 0; axis < STACK_AXIS_COUNT; axis++)
            if (run->first[axis] >= stack->counts[axis])
                return FAIL(stack->path, "the OME-XML is corrupt: First%c lies outside the image",
                            STACK_AXES[axis]);
        const int64_t place =
            stack_place(stack, run->first[STACK_Z], run->first[STACK_C], run->first[STACK_T]);
        int64_t length = smaller(placed->pages.count - run->directory, planes - place);
        length = run->count == ALL_DIRECTORIES ? length : smaller(length, run->count);
        for (int64_t i = 0; i < length; i++, listed++)
            stack->directory_of[place + i] = placed->pages.first + run->directory + i;
        if (listed > planes * MOST_OVERLAP)
            return FAIL(stack->path, "the OME-XML is corrupt: it lists its planes many times");
    }
    for (int64_t place = 0; place < planes; place++)
        if (stack->directory_of[place] == NO_DIRECTORY)
            return missing_plane(stack, place);
    return DONE;
}

static outcome describe_image(const ome_view *view)
{
    page_stack *stack = view->stack;
    if (view->document->modulo[0] != '\0')
        return FAIL(stack->path, "the OME-XML folds a further axis into z, channels or time (%s)",
                    view->document->modulo);
    const ome_image *image = NULL;
    TRY(choose_image(view, &image));
    take_spacing(stack, image);
    int64_t count = 0;
    const ome_run *listed = runs_of(view, image, &count);
    placed_run *runs = allocate(count, sizeof *runs);
    if (runs == NULL)
        return FAILED;
    for (int64_t i = 0; i < count; i++)
        runs[i].run = listed + i;
    outcome result = find_files(view, runs, count);
    if (result == DONE)
        result = take_axes(stack, image, runs);
    if (result == DONE)
        result = place_runs(stack, runs, count);
    free(runs);
    if (result == DONE && view->document->image_count == 1 &&
        stack_size(stack) < (double)stack->pages)
        report(stack->path, "reading the %.0f planes that the OME-XML lists, of %lld pages",
               stack_size(stack), (long long)stack->pages);
    return result;
}

/* Micro-Manager also describes each file for ImageJ, so one that was copied alone can be read. */
static outcome follow_referral(ome_view view, const char *addition)
{
    page_stack *stack = view.stack;
    view.holder = view.document->metadata_file;
    view.names_one_file = false;
    char *xml = NULL;
    ome_document document = {0};
    outcome result = tiff_set_read_xml(stack->files, view.holder, &xml);
    if (result == DONE && xml == NULL && starts_with(addition, "ImageJ="))
        return imagej_describe(stack, addition);
    if (result == DONE && xml == NULL)
        return FAIL(
            stack->path,
            "its OME-XML is in %s, which is missing: say what its own pages are with --axes",
            view.holder);
    if (result == DONE)
        result = ome_parse(stack->path, xml, &document);
    free(xml);
    view.document = &document;
    if (result == DONE)
        result = describe_image(&view);
    ome_release(&document);
    return result;
}

static outcome describe_document(page_stack *stack, const ome_document *document,
                                 const char *addition)
{
    const ome_view view = {stack, document, document->uuid, NULL, names_one_file(document)};
    stack->format = "OME-TIFF";
    if (stack->is_plane && stack->pages == 1) {
        describe_set(&view);
        return DONE;
    }
    if (document->metadata_file[0] == '\0')
        return describe_image(&view);
    /* Axes that the user gives are those of the file's own pages. */
    const bool is_alone = stack->given_axes != NULL && stack->directories > 0;
    return is_alone ? DONE : follow_referral(view, addition);
}

outcome ome_describe(page_stack *stack, const char *description, const char *addition)
{
    ome_document document = {0};
    outcome result = ome_parse(stack->path, description, &document);
    if (result == DONE)
        result = describe_document(stack, &document, addition);
    ome_release(&document);
    return result;
}
