/* An element of variable length is stored as its length, the address of a collection, and the index
 * of an object in that. None of these has a checksum, and libhdf5 trusts them all: it walks out of
 * a damaged collection or round in a circle, and copies an object into the room that the element
 * claims. So the sizes are compared here first. See "Global Heap" in the format's specification. */
#include "heap.h"

#include <string.h>

#define CONVERSION "voxpeak: as stored"
#define WIDEST 8 /* of an address or a size */
#define ALIGNMENT 8
/* A collection and each of its objects start with 8 bytes, and then their size. */
#define HEADER_SIZE 16
#define SIZE_AT 8
#define MOST_OBJECTS 65536

typedef struct heap_file {
    byte_source bytes;
    hsize_t base; /* addresses count from here */
    size_t address_size, length_size;
} heap_file;

static bool has_object(heap_file *file, uint64_t address, uint64_t index, uint64_t wanted)
{
    uint8_t header[HEADER_SIZE];
    const uint64_t room = (uint64_t)file->bytes.size - file->base;
    if (address > room || room - address < HEADER_SIZE ||
        bytes_read(&file->bytes, (int64_t)(file->base + address), HEADER_SIZE, header) != DONE)
        return false;
    const uint64_t end = little_endian(header + SIZE_AT, file->length_size);
    if (memcmp(header, "GCOL", 4) != 0 || end > room - address || end < HEADER_SIZE)
        return false;
    bool is_found = false;
    for (uint64_t at = HEADER_SIZE, count = 0; end - at >= HEADER_SIZE; count++) {
        if (count > MOST_OBJECTS || bytes_read(&file->bytes, (int64_t)(file->base + address + at),
                                               HEADER_SIZE, header) != DONE)
            return false;
        const uint64_t own = little_endian(header, 2);
        const uint64_t size = little_endian(header + SIZE_AT, file->length_size);
        if (own == 0) /* the free space, whose size counts its header */
            return is_found && size == end - at;
        const uint64_t padded = size + -size % ALIGNMENT;
        at += HEADER_SIZE;
        if (size > end - at || padded > end - at || (own == index && size != wanted))
            return false;
        is_found |= own == index;
        at += padded;
    }
    return is_found;
}

/* libhdf5 hands over the elements as they are stored only to a conversion. */
static herr_t leave_as_stored(hid_t from, hid_t to, H5T_cdata_t *step, size_t count, size_t stride,
                              size_t background_stride, void *elements, void *background,
                              hid_t transfer)
{
    (void)count, (void)stride, (void)background_stride;
    (void)elements, (void)background, (void)transfer;
    return step->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
}

static bool read_as_stored(hid_t attribute, size_t size, uint8_t *elements)
{
    const hid_t from = H5Tvlen_create(H5T_NATIVE_UCHAR);
    const hid_t to = H5Tcreate(H5T_OPAQUE, size);
    const bool is_read = H5Tregister(H5T_PERS_SOFT, CONVERSION, from, to, leave_as_stored) >= 0 &&
                         H5Aread(attribute, to, elements) >= 0;
    H5Tunregister(H5T_PERS_SOFT, CONVERSION, H5I_INVALID_HID, H5I_INVALID_HID, leave_as_stored);
    H5Tclose(to);
    H5Tclose(from);
    return is_read;
}

static bool read_layout(hid_t attribute, heap_file *file)
{
    const hid_t id = H5Iget_file_id(attribute);
    const hid_t properties = H5Fget_create_plist(id);
    const bool is_read = H5Pget_userblock(properties, &file->base) >= 0 &&
                         H5Pget_sizes(properties, &file->address_size, &file->length_size) >= 0;
    H5Pclose(properties);
    H5Fclose(id);
    return is_read && file->address_size <= WIDEST && file->length_size <= WIDEST &&
           file->base <= (hsize_t)file->bytes.size;
}

bool heap_is_sound(const char *path, hid_t attribute, int64_t count, int item_size)
{
    heap_file file = {0};
    uint8_t elements[MOST_IN_HEAP * (4 + WIDEST + 4)];
    bool is_sound = count <= MOST_IN_HEAP && bytes_open(path, &file.bytes) == DONE &&
                    read_layout(attribute, &file) &&
                    read_as_stored(attribute, 4 + file.address_size + 4, elements);
    for (int64_t i = 0; is_sound && i < count; i++) {
        const uint8_t *element = elements + (size_t)i * (4 + file.address_size + 4);
        const uint64_t address = little_endian(element + 4, file.address_size);
        is_sound = address == 0 ||
                   has_object(&file, address, little_endian(element + 4 + file.address_size, 4),
                              little_endian(element, 4) * (uint64_t)item_size);
    }
    bytes_close(&file.bytes);
    return is_sound;
}
