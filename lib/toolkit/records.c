/* The public calls on collections of records. */
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "toolkit/schema.h"

vxp_records vxp_records_of(const void *data, const vxp_schema *schema, vxp_layout layout,
                           int64_t count)
{
    return (vxp_records){.data = (void *)data, .schema = schema, .count = count, .layout = layout};
}

vxp_status vxp_records_allocate(vxp_context *context, const vxp_schema *schema, vxp_layout layout,
                                int64_t count, vxp_memory memory, vxp_records *records)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, records);
    vxp_records made = vxp_records_of(NULL, schema, layout, count);
    VXP_TRY(vxp_check_records_form(context, "the allocation", &made));
    vxp_array bytes = vxp_records_bytes(&made);
    VXP_TRY(vxp_check_form(context, "the allocation", &bytes));
    VXP_TRY(vxp_array_allocate(context, &bytes, memory, &bytes));
    made.data = bytes.data;
    made.memory = bytes.memory;
    made.device = bytes.device;
    made.owner = bytes.owner;
    *records = made;
    return VXP_OK;
}

void vxp_records_release(vxp_records *records)
{
    if (records == NULL)
        return;
    vxp_array_release(&(vxp_array){.owner = records->owner});
    memset(records, 0, sizeof *records);
}

/* Some of a collection's records. */
typedef struct range {
    vxp_records records;
    int64_t first, count;
} range;

static bool has_structs(const range *part)
{
    return part->records.layout == VXP_LAYOUT_AOS;
}

/* The bytes that hold a range: just its own if it has structs. */
static vxp_array bytes_of(const range *part)
{
    vxp_array bytes = vxp_records_bytes(&part->records);
    if (has_structs(part)) {
        bytes.data = (char *)bytes.data + part->first * part->records.schema->size;
        bytes.shape[0] = part->count * part->records.schema->size;
    }
    return bytes;
}

/* Copies between ranges that lie apart, in one worker's memory. */
static vxp_status rearrange(vxp_worker *worker, const range *from, const range *to)
{
    const vxp_schema *schema = from->records.schema;
    vxp_rearrangement job = {.from = vxp_cursor_add(vxp_records_begin(&from->records), from->first),
                             .to = vxp_cursor_add(vxp_records_begin(&to->records), to->first),
                             .count = from->count,
                             .record_size = (int)schema->size,
                             .field_count = vxp_field_count(schema)};
    for (int i = 0; i < job.field_count; i++) {
        job.fields[i].offset = schema->fields[i].offset;
        job.fields[i].size = schema->fields[i].size;
    }
    return worker->engine->backend->rearrange(worker->engine, &job);
}

/* A range of structs to stand for `part`: itself, or else room in the worker's scratch memory. */
static vxp_status as_structs(vxp_worker *worker, vxp_scratch slot, const range *part,
                             range *structs)
{
    *structs = *part;
    if (has_structs(part))
        return VXP_OK;
    vxp_array room = vxp_array_1d(NULL, VXP_U8, part->count * part->records.schema->size);
    VXP_TRY(vxp_scratch_array(worker, slot, &room, &room));
    structs->records.data = room.data;
    structs->records.layout = VXP_LAYOUT_AOS;
    structs->records.count = part->count;
    structs->records.memory = room.memory;
    structs->first = 0;
    return VXP_OK;
}

static vxp_status copy_range(vxp_context *context, const range *from, const range *to)
{
    vxp_worker *sender = NULL;
    vxp_worker *receiver = NULL;
    VXP_TRY(vxp_home_worker(context, from->records.memory, from->records.device, &sender));
    VXP_TRY(vxp_home_worker(context, to->records.memory, to->records.device, &receiver));
    vxp_array from_bytes = bytes_of(from);
    vxp_array to_bytes = bytes_of(to);
    if (sender == receiver && !(has_structs(from) && has_structs(to)) &&
        !vxp_views_overlap(&from_bytes, &to_bytes))
        return rearrange(sender, from, to);

    /* Structs are one run of bytes, which can cross between memories and can overlap. */
    range sent;
    range received;
    VXP_TRY(as_structs(sender, VXP_SCRATCH_INPUT, from, &sent));
    VXP_TRY(as_structs(receiver, VXP_SCRATCH_OUTPUT, to, &received));
    if (!has_structs(from))
        VXP_TRY(rearrange(sender, from, &sent));
    from_bytes = bytes_of(&sent);
    to_bytes = bytes_of(&received);
    VXP_TRY(vxp_move(context, &from_bytes, &to_bytes));
    return has_structs(to) ? VXP_OK : rearrange(receiver, &received, to);
}

vxp_status vxp_records_copy(vxp_context *context, const vxp_records *source, int64_t first,
                            int64_t count, const vxp_records *destination, int64_t at)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_records(context, "source", source));
    VXP_TRY(vxp_check_records(context, "destination", destination));
    VXP_TRY(vxp_check_same_schema(context, "destination", destination->schema, "source",
                                  source->schema));
    VXP_TRY(vxp_check_range(context, "a source", first, count, source->count));
    VXP_TRY(vxp_check_range(context, "a destination", at, count, destination->count));
    const range from = {*source, first, count};
    const range to = {*destination, at, count};
    return vxp_finish(context, count == 0 ? VXP_OK : copy_range(context, &from, &to));
}

static vxp_array view_field(const vxp_records *records, const vxp_field *field)
{
    vxp_array array = vxp_array_1d(NULL, field->type, records->count);
    array.memory = records->memory;
    array.device = records->device;
    if (records->count > 0)
        array.data = vxp_cursor_address(vxp_records_begin(records), 0, records->schema->size,
                                        field->offset, field->size);
    if (records->layout == VXP_LAYOUT_AOS)
        array.strides[0] = records->schema->size;
    return array;
}

vxp_status vxp_records_field(vxp_context *context, const vxp_records *records, const char *name,
                             vxp_array *array)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_finish(context, vxp_check_records(context, "records", records)));
    VXP_REQUIRE(context, name);
    VXP_REQUIRE(context, array);
    if (records->layout == VXP_LAYOUT_GROUPS)
        return VXP_REFUSE(context, "a field of records in groups has no one stride: copy them to "
                                   "VXP_LAYOUT_SOA first");
    for (int i = 0; i < vxp_field_count(records->schema); i++) {
        if (strcmp(records->schema->fields[i].name, name) == 0) {
            *array = view_field(records, &records->schema->fields[i]);
            return VXP_OK;
        }
    }
    return VXP_REFUSE(context, "records has no field \"%.64s\"", name);
}
