/* TIFF files: from a chain of directories to frames, channels and planes. */
#include <stdlib.h>
#include <string.h>

#include "chain.h"
#include "dialect.h"
#include "directory.h"
#include "formats.h"
#include "loose.h"
#include "tiff_planes.h"
#include "xml.h"

/* In micrometres. Coarser resolutions, such as 72 or 300 dpi, are meant for screens and paper. */
#define COARSEST_PLAIN_PIXEL 10

static void release(void *state)
{
    tiff_file *file = state;
    open_tiff_release(&file->own);
    tiff_set_release(&file->set);
    free(file->stack.directory_of);
    free(file);
}

static double pixel_size(TIFF *tiff, uint32_t tag)
{
    float resolution = 0;
    return TIFFGetField(tiff, tag, &resolution) && resolution > 0 ? 1.0 / resolution : 0;
}

static void read_resolution(TIFF *tiff, page_stack *stack)
{
    const double y = pixel_size(tiff, TIFFTAG_YRESOLUTION);
    const double x = pixel_size(tiff, TIFFTAG_XRESOLUTION);
    stack->pixel_size = vxp_double3_of(0, y, x);
    uint16_t unit = RESUNIT_NONE;
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    stack->pixel_size_is_in_cm = unit == RESUNIT_CENTIMETER;
    const double micrometres = unit == RESUNIT_INCH ? 25400 : 10000;
    if (unit != RESUNIT_NONE && x * micrometres <= COARSEST_PLAIN_PIXEL) {
        stack->spacing = vxp_double3_of(0, y * micrometres, x * micrometres);
        stack->spacing_source = "the TIFF resolution tags";
    }
}

static outcome check_page(const tiff_set *set, const tiff_page *page, const tiff_page *first)
{
    const tiff_member *member = page->member > 0 ? &set->members[page->member - 1] : NULL;
    const char *path = member != NULL ? member->path : set->path;
    const long long number = page - set->pages - (member != NULL ? member->first_page : 0);
    if (page->width != first->width || page->height != first->height)
        return FAIL(path, "the planes differ in size: page %lld has %u,%u, but the first has %u,%u",
                    number, page->height, page->width, first->height, first->width);
    if (page->samples != first->samples || page_type(page) != page_type(first))
        return FAIL(path, "the planes differ in type: page %lld is unlike the first", number);
    if (page_type(page) == 0)
        return FAIL(path, "cannot read TIFF samples of %u bits in sample format %u", page->bits,
                    page->sample_format);
    return page->problem == NULL ? DONE : FAIL(path, "page %lld %s", number, page->problem);
}

/* Leaves `first` as the current directory, but may move the pages. */
static outcome describe_stack(tiff_file *file, byte_source *source, const tiff_page *first)
{
    page_stack *stack = &file->stack;
    TRY(check_page(&file->set, first, first));
    TRY(page_select(file->own.tiff, first));
    stack_take_page(stack, first);
    stack->counts[STACK_Z] = larger(stack->pages, first->stacked_planes);
    read_resolution(file->own.tiff, stack);
    char *addition = NULL;
    outcome result = directory_read_addition(file->own.tiff, source, &addition);
    if (result == DONE)
        result =
            stack_describe(stack, page_text(file->own.tiff, TIFFTAG_IMAGEDESCRIPTION), addition);
    free(addition);
    return result == DONE && !stack->is_described ? dialect_describe(file->own.tiff, stack)
                                                  : result;
}

static outcome settle_axes(tiff_file *file, const tiff_page *first, int64_t file_size)
{
    page_stack *stack = &file->stack;
    const char *dialect = dialect_of(file->own.tiff, stack, first);
    if (dialect != NULL && stack->given_axes == NULL)
        return FAIL(stack->path,
                    "cannot tell planes, channels and frames apart in this file (%s): say what its "
                    "pages are with --axes, as ZYX, TYX or TC2YX",
                    dialect);
    /* Zeiss lets the offsets wrap round. */
    const bool is_dialect = dialect != NULL || stack->is_settled;
    if (is_dialect && !file->own.window.is_big_tiff && file_size > UINT32_MAX)
        return FAIL(stack->path, "cannot read this file (%s) past 4 GB: save it as OME-TIFF",
                    dialect != NULL ? dialect : stack->format);
    return stack->given_axes != NULL ? shaped_take_given_axes(stack) : DONE;
}

static outcome take_pages_in_turn(tiff_file *file)
{
    page_stack *stack = &file->stack;
    if (stack_size(stack) != (double)stack->pages)
        return FAIL(stack->path, "its description lists %.0f planes, but the file has %lld%s",
                    stack_size(stack), (long long)stack->pages,
                    stack_size(stack) < (double)stack->pages
                        ? ": if stacks were appended, choose one with --series, or give --axes "
                          "such as TZ5YX"
                        : "");
    stack->directory_of = allocate(stack->pages, sizeof *stack->directory_of);
    if (stack->directory_of == NULL)
        return FAILED;
    for (int64_t directory = 0, place = 0; directory < stack->directories; directory++)
        if (!file->set.pages[directory].is_thumbnail)
            stack->directory_of[place++] = directory;
    return DONE;
}

/* Past 4 GB, ImageJ writes one directory and then all the planes. */
static outcome attach_contiguous(image_reader *reader, const tiff_file *file, const tiff_page *page)
{
    const page_stack *stack = &file->stack;
    if (stack->samples > 1 && stack->counts[stack->sample_axis] > 1)
        return FAIL(reader->path, "cannot read this layout of samples from one TIFF directory");
    TRY(raw_check_size(reader, (int64_t)page->plain_offset));
    raw_layout layout = page_layout(page);
    const int64_t page_step = layout.steps.z;
    int64_t steps[] = {[STACK_Z] = stack_place(stack, 1, 0, 0) * page_step,
                       [STACK_C] = stack_place(stack, 0, 1, 0) * page_step,
                       [STACK_T] = stack_place(stack, 0, 0, 1) * page_step};
    if (stack->samples > 1)
        steps[stack->sample_axis] = layout.channel_step;
    layout.steps.z = steps[STACK_Z];
    layout.channel_step = steps[STACK_C];
    layout.frame_step = steps[STACK_T];
    return raw_attach(reader, &layout);
}

static outcome attach_pages(image_reader *reader, tiff_file *file)
{
    page_stack *stack = &file->stack;
    if (stack->directory_of == NULL)
        TRY(take_pages_in_turn(file));
    const tiff_page *first = &file->set.pages[stack->directory_of[0]];
    bool all_plain = true;
    for (int64_t place = 0; place < (int64_t)stack_size(stack); place++) {
        const tiff_page *page = &file->set.pages[stack->directory_of[place]];
        TRY(check_page(&file->set, page, first));
        if (page->samples != stack->samples)
            return FAIL(reader->path, "the planes differ in type: some have more samples");
        all_plain &= page->plain_offset != 0;
    }
    /* A folder can then read this plane again without libtiff. */
    if (all_plain && stack_size(stack) == 1 && first->member == 0)
        return attach_contiguous(reader, file, first);
    reader->is_cached = all_plain && bytes_are_cached(&reader->bytes) &&
                        is_mostly_cached(file->set.uncached, file->set.member_count);
    return tiff_planes_attach(reader, all_plain);
}

static outcome attach_loose(image_reader *reader, const tiff_file *file, const tiff_page *first)
{
    for (int64_t i = 0; i < file->stack.directories; i++)
        TRY(check_page(&file->set, &file->set.pages[i], first));
    return loose_attach(reader, file->own.tiff, &file->stack, file->set.pages);
}

static int64_t length_along(const page_stack *stack, int axis)
{
    return stack->counts[axis] * (axis == stack->sample_axis ? stack->samples : 1);
}

/* An axis that is only a page's samples lies within the page. */
static void name_axes(const page_stack *stack, char *letters)
{
    const bool is_within = stack->samples > 1 && stack->counts[stack->sample_axis] == 1;
    const char samples[] = {(char)(is_within ? STACK_AXES[stack->sample_axis] : 0), 0};
    for (int i = STACK_AXIS_COUNT - 1; i >= 0; i--)
        if (stack->order[i] != samples[0])
            *letters++ = stack->order[i];
    stpcpy(stpcpy(letters, stack->is_planar ? samples : "YX"), stack->is_planar ? "YX" : samples);
}

/* Where the directory follows the pixels, no planes do, but for MetaMorph's. */
static bool may_have_planes_after(const page_stack *stack, const tiff_page *first)
{
    return stack->directories == 1 && stack->directory_of == NULL && !first->is_tiled &&
           first->plain_offset > (first->stacked_planes > 1 ? 0 : first->offset);
}

/* Programs that split a stack into files may leave each the description of the whole. */
static void take_counts_for_the_set(page_stack *stack, const tiff_page *first, int64_t file_size)
{
    if (!stack->is_plane || stack->pages > 1 || stack_size(stack) == 1 || stack->is_settled ||
        (may_have_planes_after(stack, first) &&
         first->plain_offset + 2 * page_size(first) <= (uint64_t)file_size))
        return;
    int64_t *counts = stack->counts;
    stack->set.size = (plane_index){counts[STACK_Z], counts[STACK_C], counts[STACK_T]};
    counts[STACK_Z] = counts[STACK_C] = counts[STACK_T] = 1;
}

static void describe_reader(image_reader *reader, const tiff_file *file, const tiff_page *first)
{
    const page_stack *stack = &file->stack;
    reader->format = stack->format;
    reader->type =
        page_type(stack->directory_of != NULL ? &file->set.pages[stack->directory_of[0]] : first);
    reader->spacing = stack->spacing;
    reader->spacing_source = stack->spacing_source;
    reader->set = stack->set;
    if (stack->loose.letters[0] != '\0')
        return;
    name_axes(stack, reader->axes);
    reader->shape = vxp_int3_of(length_along(stack, STACK_Z), stack->height, stack->width);
    reader->channels = length_along(stack, STACK_C);
    reader->frames = length_along(stack, STACK_T);
}

static outcome open_stack(image_reader *reader, tiff_file *file, value_calibration *calibration)
{
    page_stack *stack = &file->stack;
    TRY(chain_list(file->own.tiff, &reader->bytes, &file->set.pages, &stack->directories));
    file->set.count = file->set.room = stack->directories;
    if (reader->choice.has_series)
        TRY(shaped_choose_series(stack, file->own.tiff, &reader->bytes, file->set.pages));
    for (int64_t i = 0; i < stack->directories; i++)
        stack->pages += !file->set.pages[i].is_thumbnail;
    if (stack->pages == 0)
        return FAIL(reader->path, "all its pages are marked as thumbnails");
    int64_t thumbnails = 0;
    while (file->set.pages[thumbnails].is_thumbnail)
        thumbnails++;
    TRY(describe_stack(file, &reader->bytes, &file->set.pages[thumbnails]));
    const tiff_page *first = &file->set.pages[thumbnails];
    TRY(settle_axes(file, first, reader->bytes.size));
    take_counts_for_the_set(stack, first, reader->bytes.size);
    if (stack->directory_of == NULL && stack_size(stack) > (double)reader->bytes.size)
        return FAIL(reader->path, "its description lists %.0f planes, more than the file can hold",
                    stack_size(stack));
    describe_reader(reader, file, first);
    *calibration = stack->calibration;
    if (stack->loose.letters[0] != '\0')
        return attach_loose(reader, file, first);
    if (stack_size(stack) > 1 && may_have_planes_after(stack, first))
        return attach_contiguous(reader, file, first);
    return attach_pages(reader, file);
}

/* NULL after a report. */
static tiff_file *start_file(image_reader *reader)
{
    tiff_file *file = allocate(1, sizeof *file);
    if (file == NULL)
        return NULL;
    reader->state = file;
    reader->release = release;
    file->set = (tiff_set){.path = reader->path, .identities = &reader->files};
    file->stack = (page_stack){.path = reader->path,
                               .reader = reader,
                               .files = &file->set,
                               .is_plane = reader->is_plane,
                               .is_footprint = reader->is_footprint,
                               .given_axes = reader->given_axes,
                               .format = "TIFF",
                               .counts = {1, 1, 1},
                               .sample_axis = STACK_C,
                               .order = STACK_AXES};
    return file;
}

outcome tiff_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    if (reader->bytes.gzip != NULL)
        return FAIL(reader->path, "cannot read a gzipped TIFF file: unpack it first");
    tiff_file *file = start_file(reader);
    if (file == NULL)
        return FAILED;
    TRY(open_tiff_start(&file->own, &reader->bytes));
    /* The file is gone by then, if the pixels are plain. */
    value_calibration calibration;
    TRY(open_stack(reader, file, &calibration));
    return calibration_apply(reader, &calibration);
}

#ifdef HAVE_EXPAT
outcome companion_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    tiff_file *file = start_file(reader);
    if (file == NULL)
        return FAILED;
    char *xml = NULL;
    outcome result = xml_load(&reader->bytes, &xml);
    if (result == DONE)
        result = ome_describe(&file->stack, xml, "");
    free(xml);
    TRY(result);
    if (reader->given_axes != NULL)
        TRY(shaped_take_given_axes(&file->stack));
    describe_reader(reader, file, file->set.pages);
    return attach_pages(reader, file);
}
#endif
