#include "tiff_set.h"

#include <stdlib.h>

#include "chain.h"
#include "formats.h"
#include "link.h"
#include "xml.h"

outcome open_tiff_start(open_tiff *file, byte_source *source)
{
    uint8_t head[4] = {0};
    TRY(bytes_read(source, 0, smaller(sizeof head, source->size), head));
    file->window.source = source;
    file->window.is_big_tiff = head[2] == TIFF_VERSION_BIG || head[3] == TIFF_VERSION_BIG;
    file->decoder.tiff = file->tiff = libtiff_open(&file->window);
    return libtiff_outcome(source->path, file->tiff != NULL);
}

void open_tiff_release(open_tiff *file)
{
    if (file->tiff != NULL)
        TIFFClose(file->tiff);
    pixels_release(&file->decoder);
    *file = (open_tiff){0};
}

static void close_member(tiff_set *set)
{
    open_tiff_release(&set->open);
    bytes_close(&set->bytes);
}

static outcome open_member(tiff_set *set, const char *path)
{
    close_member(set);
    TRY(bytes_open(path, &set->bytes));
    return open_tiff_start(&set->open, &set->bytes);
}

static outcome append_pages(tiff_set *set, const tiff_page *pages, int64_t count)
{
    if (set->count + count > MOST_PAGES_OF_A_SET)
        return FAIL(set->path, "cannot read a set of files with more than %d pages",
                    MOST_PAGES_OF_A_SET);
    for (int64_t i = 0; i < count; i++) {
        tiff_page *all = make_room(set->pages, set->count, &set->room, sizeof *all);
        if (all == NULL)
            return FAILED;
        set->pages = all;
        all[set->count] = pages[i];
        all[set->count++].member = (uint32_t)set->member_count;
    }
    return DONE;
}

outcome tiff_set_add(tiff_set *set, const char *name, page_range *added)
{
    link_base base;
    link_target target;
    TRY(link_base_of(set->path, &base));
    TRY(link_follow(&base, name, &target));
    tiff_member *members =
        make_room(set->members, set->member_count, &set->member_room, sizeof *members);
    if (members == NULL)
        return FAILED;
    set->members = members;
    tiff_member *member = &members[set->member_count++];
    member->path = copy_text(target.path);
    if (member->path == NULL)
        return FAILED;
    TRY(open_member(set, member->path));
    member->version = set->bytes.version;
    set->uncached += !bytes_are_cached(&set->bytes);
    TRY(file_set_add(set->identities, member->version.identity));
    tiff_page *pages = NULL;
    added->first = member->first_page = set->count;
    outcome result = chain_list(set->open.tiff, &set->bytes, &pages, &added->count);
    if (result == DONE)
        result = append_pages(set, pages, added->count);
    free(pages);
    return result;
}

#ifdef HAVE_EXPAT
static outcome read_xml(tiff_set *set, const char *path, char **xml)
{
    char mark = 0;
    TRY(bytes_open(path, &set->bytes));
    TRY(file_set_add(set->identities, set->bytes.version.identity));
    TRY(bytes_read(&set->bytes, 0, 1, &mark));
    if (mark != 'I' && mark != 'M')
        return xml_load(&set->bytes, xml);
    TRY(open_tiff_start(&set->open, &set->bytes));
    *xml = copy_text(page_text(set->open.tiff, TIFFTAG_IMAGEDESCRIPTION));
    return *xml != NULL ? DONE : FAILED;
}

outcome tiff_set_read_xml(tiff_set *set, const char *name, char **xml)
{
    link_base base;
    link_target target;
    *xml = NULL;
    TRY(link_base_of(set->path, &base));
    TRY(link_find(&base, name, &target));
    const outcome result = target.path[0] != '\0' ? read_xml(set, target.path, xml) : DONE;
    close_member(set);
    return result;
}
#endif

static outcome decode(tiff_set *set, const tiff_page *page, int sample,
                      const vxp_file_region *region, void *pixels)
{
    const tiff_member *member = &set->members[page->member - 1];
    if (set->bytes.path != member->path)
        TRY(open_member(set, member->path));
    set->bytes.version = member->version;
    TRY(bytes_check_version(&set->bytes));
    TRY(pixels_read(&set->open.decoder, &set->bytes, page, sample, region, pixels));
    return bytes_check_version(&set->bytes);
}

outcome tiff_set_read(tiff_set *set, const tiff_page *page, int sample,
                      const vxp_file_region *region, void *pixels)
{
    if (page->plain_offset != 0) {
        const tiff_member *member = &set->members[page->member - 1];
        const raw_layout layout = page_layout(page);
        const vxp_file_region plane = page_region(sample, region);
        return raw_read_file(member->path, member->version, &layout, page->bits / 8, &plane,
                             pixels);
    }
    const outcome result = decode(set, page, sample, region, pixels);
    if (result != DONE)
        close_member(set);
    return result;
}

void tiff_set_release(tiff_set *set)
{
    close_member(set);
    for (int64_t i = 0; i < set->member_count; i++)
        free(set->members[i].path);
    free(set->members);
    free(set->pages);
}
