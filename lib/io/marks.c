/* How the formats that need a library are known, whether or not voxpeak was built with it. */
#include "formats.h"

#define NIFTI_1_MARK_AT 344
#define NIFTI_2_MARK_AT 4
#define HDF5_FIRST_USER_BLOCK 512

static bool has_at(const uint8_t *head, size_t offset, const char *mark, size_t size)
{
    return memcmp(head + offset, mark, size) == 0;
}

bool png_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return has_at(head, 0, "\x89PNG\r\n\x1A\n", 8);
}

bool fits_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return has_at(head, 0, "SIMPLE  =", 9);
}

/* A header starts with its size, in either byte order. */
bool nifti_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    if (has_at(head, 0, "\x5C\1\0\0", 4) || has_at(head, 0, "\0\0\1\x5C", 4))
        return has_at(head, NIFTI_1_MARK_AT, "n+1", 4) || has_at(head, NIFTI_1_MARK_AT, "ni1", 4);
    return (has_at(head, 0, "\x1C\2\0\0", 4) || has_at(head, 0, "\0\0\2\x1C", 4)) &&
           (has_at(head, NIFTI_2_MARK_AT, "n+2", 4) || has_at(head, NIFTI_2_MARK_AT, "ni2", 4));
}

/* The mark may follow a block of the user's, such as MATLAB's, whose size is a power of two. */
bool hdf5_recognise(const image_reader *reader, const uint8_t *head)
{
    static const char mark[] = "\x89HDF\r\n\x1A\n";
    if (has_at(head, 0, mark, 8) || has_at(head, HDF5_FIRST_USER_BLOCK, mark, 8))
        return true;
    uint8_t later[8];
    for (int64_t at = HEAD_SIZE; has_extension(reader->path, ".h5 .hdf5 .hdf .he5") &&
                                 at <= reader->bytes.version.size - (int64_t)sizeof later;
         at *= 2)
        if (bytes_read_stored(&reader->bytes, at, sizeof later, later) == DONE &&
            has_at(later, 0, mark, 8))
            return true;
    return false;
}

static bool is_xml_with(const uint8_t *head, const char *element)
{
    char text[HEAD_SIZE + 1] = "";
    memcpy(text, head, HEAD_SIZE);
    return text[strspn(text, "\uFEFF \t\r\n")] == '<' && strstr(text, element) != NULL;
}

bool companion_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return is_xml_with(head, "<OME") || is_xml_with(head, ":OME ");
}

bool bdv_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return is_xml_with(head, "<SpimData");
}
