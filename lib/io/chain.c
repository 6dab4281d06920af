#include "chain.h"

#include <math.h>

#include "directory.h"

typedef struct page_list {
    tiff_page *pages;
    int64_t count, room;
    int64_t thumbnails; /* before the first page that is none */
    uint64_t furthest;  /* of the directories' offsets */
} page_list;

/* Not all writers mark the levels of a pyramid. They are tiled, and smaller by a whole factor. */
static bool is_level_of(const tiff_page *page, const tiff_page *full)
{
    if (!page->is_tiled || !full->is_tiled || page->width == 0)
        return false;
    const double factor = round((double)full->width / page->width);
    return factor >= 2 && fabs(full->width / factor - page->width) < 1 &&
           fabs(full->height / factor - page->height) < 1;
}

static outcome add_page(page_list *list, tiff_page page)
{
    tiff_page *pages = make_room(list->pages, list->count, &list->room, sizeof page);
    if (pages == NULL)
        return FAILED;
    list->pages = pages;
    if (list->thumbnails < list->count)
        page.is_thumbnail |= is_level_of(&page, &list->pages[list->thumbnails]);
    else
        list->thumbnails += page.is_thumbnail;
    list->pages[list->count++] = page;
    list->furthest = page.offset > list->furthest ? page.offset : list->furthest;
    return DONE;
}

static outcome add_repeat(void *state, uint64_t directory_offset, uint64_t strip_offset)
{
    page_list *list = state;
    tiff_page page = list->pages[list->count - 1];
    page.offset = directory_offset;
    page.plain_offset = strip_offset;
    return add_page(list, page);
}

/* libtiff takes as long over a directory as a search over a small plane, so it is spared those that
 * repeat a plain page. Where the chain has turned back it gets them all, and so notices a loop. */
static outcome add_pages(TIFF *tiff, byte_source *source, page_list *list)
{
    for (;;) {
        tiff_page page;
        TRY(page_inspect(tiff, source, &page));
        const bool may_repeat =
            page.plain_offset != 0 && !page.is_tiled && page.offset > list->furthest;
        TRY(add_page(list, page));
        if (page.is_last)
            return DONE;
        const int64_t count = list->count;
        repeat_walk walk = {.file_size = (uint64_t)source->size,
                            .strip_offset = page.plain_offset,
                            .strip_size = page_size(&page),
                            .take = add_repeat,
                            .state = list};
        if (may_repeat)
            TRY(directory_walk_repeats(tiff, &walk));
        TRY(libtiff_outcome(source->path, list->count > count ? TIFFSetSubDirectory(tiff, walk.next)
                                                              : TIFFReadDirectory(tiff)));
    }
}

outcome chain_list(TIFF *tiff, byte_source *source, tiff_page **pages, int64_t *count)
{
    page_list list = {0};
    const outcome result = add_pages(tiff, source, &list);
    *pages = list.pages;
    *count = list.count;
    return result;
}
