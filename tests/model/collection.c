#include "model/collection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"

int64_t field_offset(const vxp_records *records, int64_t i, const vxp_field *field)
{
    const int64_t size = records->schema->size;
    if (records->layout == VXP_LAYOUT_AOS)
        return i * size + field->offset;
    if (records->layout == VXP_LAYOUT_SOA)
        return (records->count + 127) / 128 * 128 * field->offset + i * field->size;
    return i / 128 * 128 * size + 128 * (int64_t)field->offset + i % 128 * field->size;
}

static vxp_array bytes_of(const vxp_records *records)
{
    vxp_array bytes =
        vxp_array_1d(records->data, VXP_U8,
                     vxp_layout_size(records->layout, records->schema->size, records->count));
    bytes.memory = records->memory;
    return bytes;
}

char *download_records(const vxp_records *records)
{
    const vxp_array bytes = bytes_of(records);
    const vxp_array copy = new_array(VXP_U8, 1, bytes.shape);
    ASSERT_OK(test_context(), vxp_array_copy(test_context(), &bytes, &copy));
    return copy.data;
}

vxp_records draw_records(generator *random, const vxp_schema *schema, int64_t count)
{
    const vxp_layout kind = (vxp_layout)draw_between(random, 0, VXP_LAYOUT_GROUPS);
    const vxp_memory memory = (vxp_memory)smaller(draw_between(random, 0, 4), memory_kinds() - 1);
    describe_case("; %" PRId64 " records in layout %d and memory %d", count, kind, memory);
    vxp_records records;
    ASSERT_OK(test_context(),
              vxp_records_allocate(test_context(), schema, kind, count, memory, &records));
    const vxp_array bytes = bytes_of(&records);
    const vxp_array junk = new_noise(draw_bits(random), VXP_U8, vxp_int3_of(1, 1, bytes.shape[0]));
    const vxp_array flat = vxp_array_1d(junk.data, VXP_U8, bytes.shape[0]);
    ASSERT_OK(test_context(), vxp_array_copy(test_context(), &flat, &bytes));
    free(junk.data);
    return records;
}

void expect_copied(const vxp_records *from, int64_t first, int64_t count, const vxp_records *to,
                   int64_t at, char *before)
{
    char *now = download_records(to);
    const int64_t size = to->schema->size;
    /* The padding of structs that were written may be anything. */
    if (to->layout == VXP_LAYOUT_AOS)
        memcpy(before + at * size, now + at * size, (size_t)(count * size));
    for (int f = 0; f < VXP_MAX_FIELDS && to->schema->fields[f].name != NULL; f++) {
        const vxp_field *field = &to->schema->fields[f];
        for (int64_t i = 0; i < count; i++)
            memcpy(before + field_offset(to, at + i, field),
                   (const char *)from->data + field_offset(from, first + i, field),
                   (size_t)field->size);
    }
    if (memcmp(before, now, (size_t)bytes_of(to).shape[0]) != 0)
        report_failure("the destination is wrong");
    free(now);
}
