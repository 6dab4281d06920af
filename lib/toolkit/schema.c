#include "toolkit/schema.h"

#include "runtime/check.h"

int vxp_field_count(const vxp_schema *schema)
{
    int count = 0;
    while (count < VXP_MAX_FIELDS && schema->fields[count].name != NULL)
        count++;
    return count;
}

static int64_t widest_field(const vxp_schema *schema)
{
    int64_t widest = 1;
    for (int i = 0; i < vxp_field_count(schema); i++)
        widest = vxp_max(widest, schema->fields[i].size);
    return widest;
}

#define LIST_ALL "list every member in order, and any padding that nesting or alignas adds"

/* A wider gap than alignment needs may be a member that copies would lose. */
static vxp_status check_field(vxp_context *context, const char *name, const vxp_field *field,
                              int64_t previous_end)
{
    const int64_t size = (int64_t)vxp_type_size(field->type);
    if (size == 0)
        return VXP_REFUSE(context, "field \"%.64s\" of %s has type %d, which is no vxp_type",
                          field->name, name, (int)field->type);
    if (field->size != size)
        return VXP_REFUSE(context, "field \"%.64s\" of %s has %d bytes, but %s has %lld",
                          field->name, name, field->size, vxp_type_name(field->type),
                          (long long)size);
    if (field->offset != vxp_round_up(previous_end, size))
        return VXP_REFUSE(context, "field \"%.64s\" of %s is at byte %d, not %lld: " LIST_ALL,
                          field->name, name, field->offset,
                          (long long)vxp_round_up(previous_end, size));
    return VXP_OK;
}

static vxp_status check_schema(vxp_context *context, const char *name, const vxp_schema *schema)
{
    if (schema == NULL)
        return VXP_REFUSE(context, "the schema of %s is NULL", name);
    if (vxp_field_count(schema) == 0)
        return VXP_REFUSE(context, "the schema of %s has no fields", name);
    int64_t end = 0;
    for (int i = 0; i < vxp_field_count(schema); i++) {
        const vxp_field *field = &schema->fields[i];
        VXP_TRY(check_field(context, name, field, end));
        end = field->offset + field->size;
    }
    end = vxp_round_up(end, widest_field(schema));
    if (schema->size != end)
        return VXP_REFUSE(context,
                          "the struct of %s has %lld bytes, but its fields make %lld: " LIST_ALL,
                          name, (long long)schema->size, (long long)end);
    return VXP_OK;
}

vxp_status vxp_check_records_form(vxp_context *context, const char *name,
                                  const vxp_records *records)
{
    if (records == NULL)
        return VXP_REFUSE(context, "%s is NULL", name);
    VXP_TRY(check_schema(context, name, records->schema));
    if ((unsigned)records->layout > VXP_LAYOUT_GROUPS)
        return VXP_REFUSE(context, "%s has layout %d, which is no vxp_layout", name,
                          (int)records->layout);
    if (vxp_layout_size(records->layout, records->schema->size, records->count) < 0)
        return VXP_REFUSE(context, "%s has a count of %lld, which is negative or overflows", name,
                          (long long)records->count);
    return VXP_OK;
}

vxp_array vxp_records_bytes(const vxp_records *records)
{
    vxp_array bytes =
        vxp_array_1d(records->data, VXP_U8,
                     vxp_layout_size(records->layout, records->schema->size, records->count));
    bytes.memory = records->memory;
    bytes.device = records->device;
    memcpy(bytes.reserved, records->reserved, sizeof bytes.reserved);
    return bytes;
}

vxp_status vxp_check_records(vxp_context *context, const char *name, const vxp_records *records)
{
    VXP_TRY(vxp_check_records_form(context, name, records));
    const vxp_array bytes = vxp_records_bytes(records);
    VXP_TRY(vxp_check_input(context, name, &bytes));
    const int64_t alignment =
        records->layout == VXP_LAYOUT_AOS ? widest_field(records->schema) : VXP_COLUMN_ALIGNMENT;
    if ((uintptr_t)records->data % (uintptr_t)alignment != 0)
        return VXP_REFUSE(context, "the data of %s is not aligned to %lld bytes", name,
                          (long long)alignment);
    return VXP_OK;
}

vxp_status vxp_check_same_schema(vxp_context *context, const char *name, const vxp_schema *schema,
                                 const char *model_name, const vxp_schema *model)
{
    if (vxp_field_count(schema) != vxp_field_count(model))
        return VXP_REFUSE(context, "%s has %d fields, but %s has %d", name, vxp_field_count(schema),
                          model_name, vxp_field_count(model));
    for (int i = 0; i < vxp_field_count(schema); i++) {
        const vxp_field *field = &schema->fields[i];
        const vxp_field *wanted = &model->fields[i];
        if (field->type != wanted->type || strcmp(field->name, wanted->name) != 0)
            return VXP_REFUSE(context, "%s has the field %s \"%.64s\" where %s has %s \"%.64s\"",
                              name, vxp_type_name(field->type), field->name, model_name,
                              vxp_type_name(wanted->type), wanted->name);
    }
    return VXP_OK;
}

vxp_status vxp_check_range(vxp_context *context, const char *name, int64_t first, int64_t count,
                           int64_t length)
{
    if (first < 0 || count < 0 || count > length - first)
        return VXP_REFUSE(context, "%lld from number %lld on are not within %s of %lld",
                          (long long)count, (long long)first, name, (long long)length);
    return VXP_OK;
}
