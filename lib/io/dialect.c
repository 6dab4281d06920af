#include "dialect.h"

#include <ctype.h>
#include <strings.h>

#include "formats.h"
#include "lsm.h"
#include "text.h"

#define COUNT_OF(table) (sizeof(table) / sizeof *(table))

/* Some programs write a description by ImageJ or OME as well, which is then `trusted`. */
static const char *by_tag(TIFF *tiff, bool is_described)
{
    static const struct {
        uint32_t tag;
        bool is_trusted;
        const char *name;
    } signs[] = {
        {33629, false, "MetaMorph"},   {34361, false, "FluoView"},
        {34412, false, "Zeiss LSM"},   {33628, true, "MetaMorph"},
        {34362, true, "FluoView"},     {51123, true, "Micro-Manager"},
        {4864, true, "Andor"},         {33471, true, "Olympus SIS"},
        {33560, true, "Olympus SIS"},  {37706, true, "TVIPS"},
        {43314, true, "NIH Image"},    {65420, true, "Hamamatsu NDPI"},
        {65330, true, "NIS-Elements"}, {65331, true, "NIS-Elements"},
    };
    for (int i = 0; i < TIFFGetTagListCount(tiff); i++)
        for (size_t j = 0; j < COUNT_OF(signs); j++)
            if (TIFFGetTagListEntry(tiff, i) == signs[j].tag &&
                !(is_described && signs[j].is_trusted))
                return signs[j].name;
    return NULL;
}

static const char *by_text(const char *software, const char *description)
{
    static const char *const programs[] = {"MetaSeries", "PerkinElmer-QPI",   "ISS Vista",
                                           "IndicaLabs", "SlideBook",         "Prairie View",
                                           "SerialEM",   "EPICS areaDetector"};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (starts_with(software, programs[i]) || starts_with(description, programs[i]))
            return programs[i];
    return NULL;
}

/* As in frames=20, "channels": 2 or <SizeT>5</SizeT>, whoever wrote it. */
static bool counts_other_axes(const char *description)
{
    static const char *const words[] = {"sizec", "sizet", "channels", "frames", "timepoints"};
    for (const char *at = description; *at != '\0'; at++)
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (tolower((unsigned char)*at) != *words[i] ||
                strncasecmp(at, words[i], strlen(words[i])) != 0)
                continue;
            const char *value = at + strlen(words[i]);
            value += strspn(value, " \t=:\"'>");
            int64_t count = 0;
            if (scan_count(&value, &count) && count > 1)
                return true;
        }
    return false;
}

const char *dialect_of(TIFF *tiff, const page_stack *stack, const tiff_page *first)
{
    if (stack->is_settled)
        return NULL;
    if (first->stacked_planes > 1)
        return "MetaMorph STK";
    if (stack->pages == 1)
        return NULL;
    const char *software = page_text(tiff, TIFFTAG_SOFTWARE);
    const char *description = page_text(tiff, TIFFTAG_IMAGEDESCRIPTION);
    if (scanimage_settings(software, description) != NULL)
        return "ScanImage";
    const char *name = by_tag(tiff, stack->is_described);
    if (name != NULL || stack->is_described)
        return name;
    name = by_text(software, description);
    return name == NULL && counts_other_axes(description) ? "a description that counts them" : name;
}

outcome dialect_describe(TIFF *tiff, page_stack *stack)
{
    const char *description = page_text(tiff, TIFFTAG_IMAGEDESCRIPTION);
    const char *settings = scanimage_settings(page_text(tiff, TIFFTAG_SOFTWARE), description);
    directory_facts facts;
    TRY(directory_read(tiff, &facts));
    if (facts.lsm_record.count > 0)
        return lsm_describe(stack, tiff, facts.lsm_record.offset);
    if (starts_with(description, "<MetaData>"))
        return metaseries_describe(stack, tiff);
    if (facts.metamorph_planes.count > 0)
        return stk_describe(stack, tiff, &facts);
    return settings != NULL ? scanimage_describe(stack, settings, description) : DONE;
}
