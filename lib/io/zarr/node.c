#include "node.h"

#include <stdio.h>
#include <stdlib.h>

#include "../bytes.h"
#include "../json.h"

/* The consolidated metadata of a large plate stays under these. */
#define MOST_MIB 64
#define MOST_VALUES 2000000
#define MOST_DEPTH 64

#define LONGEST_INTEGER 18
#define DELIMITERS JSON_SPACES "\"{}[],:"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* What Python writes and Jansson does not take: NaN, the infinities, and long integers. */
static bool needs_quotes(const char *word, size_t length)
{
    const size_t sign = *word == '-';
    length -= sign;
    word += sign;
    return (length == 3 && strncmp(word, "NaN", 3) == 0) ||
           (length == 8 && strncmp(word, "Infinity", 8) == 0) ||
           (length > LONGEST_INTEGER && strspn(word, "0123456789") == length);
}

/* `plain` has room for twice the text. */
static outcome make_plain(const char *subject, const char *text, char *plain)
{
    for (int64_t depth = 0, values = 0; *text != '\0';) {
        const size_t length = *text == '"' ? (size_t)(json_end_of_string(text) - text) + 1
                                           : (size_t)larger((int64_t)strcspn(text, DELIMITERS), 1);
        const int opens = *text == '{' || *text == '[';
        depth += opens - (*text == '}' || *text == ']');
        values += opens || *text == ',';
        if (depth > MOST_DEPTH)
            return FAIL(subject, "the metadata is nested more than %d deep", MOST_DEPTH);
        if (values > MOST_VALUES)
            return FAIL(subject, "the metadata has more than %d values", MOST_VALUES);
        const char *quote = needs_quotes(text, length) ? "\"" : "";
        plain = stpcpy(plain, quote);
        plain = stpcpy((char *)memcpy(plain, text, length) + length, quote);
        text += length;
    }
    return DONE;
}

static outcome parse(const char *subject, const char *text, int64_t size, json_t **json)
{
    char *plain = allocate(2 * size + 1, 1);
    if (plain == NULL)
        return FAILED;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const outcome result =
        make_plain(subject, text + (strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0), plain);
    json_error_t error;
    *json = result == DONE ? json_loads(plain, JSON_ALLOW_NUL, &error) : NULL;
    free(plain);
    TRY(result);
    if (*json == NULL)
        return FAIL(subject, "this is not valid JSON: %s, on line %d", error.text, error.line);
    return json_is_object(*json) ? DONE : FAIL(subject, "this is not a JSON object");
}

static outcome parse_file(const zarr_store *store, byte_source *file, json_t **json)
{
    *store->size += smaller(file->size, INT32_MAX);
    if (*store->size > MOST_MIB << 20)
        return FAIL(file->path, "the metadata has more than %d MiB", MOST_MIB);
    char *text = allocate(file->size + 1, 1);
    outcome result = text != NULL ? bytes_read(file, 0, file->size, text) : FAILED;
    if (result == DONE)
        result = parse(file->path, text, file->size, json);
    free(text);
    return result;
}

/* Leaves `json` NULL if there is no such file. */
static outcome read_json(const zarr_store *store, const node_path *path, const char *name,
                         json_t **json)
{
    char key[sizeof path->text + 16];
    snprintf(key, sizeof key, "%s%s", path->text, name);
    link_target target;
    TRY(link_find(&store->base, key, &target));
    if (target.path[0] == '\0')
        return DONE;
    byte_source file;
    outcome result = bytes_open(target.path, &file);
    if (result == DONE)
        result = file_set_add(store->files, file.version.identity);
    if (result == DONE)
        result = parse_file(store, &file, json);
    bytes_close(&file);
    return result;
}

outcome node_join(const zarr_store *store, const node_path *parent, const char *name,
                  node_path *path)
{
    name += strspn(name, "/");
    const bool is_closed = *name == '\0' || name[strlen(name) - 1] == '/';
    node_path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s%s%s", parent->text, name,
                 is_closed ? "" : "/") >= (int)sizeof joined.text)
        return FAIL(store->base.subject, "a path in the store has more than %zu bytes",
                    sizeof joined.text - 1);
    *path = joined;
    return DONE;
}

static outcome check_version(const zarr_store *store, const zarr_node *node)
{
    const json_t *version = json_object_get(node->metadata, "zarr_format");
    if (node->metadata == NULL || json_integer_value(version) == node->version)
        return DONE;
    if (json_integer_value(version) > 3)
        return FAIL(store->base.subject, "cannot read version %lld of Zarr, only 2 and 3",
                    (long long)json_integer_value(version));
    return MALFORMED(store->base.subject, "zarr_format");
}

outcome node_read(const zarr_store *store, const node_path *path, zarr_node *node)
{
    *node = (zarr_node){.path = *path};
    TRY(read_json(store, path, "zarr.json", &node->metadata));
    if (node->metadata != NULL) {
        const json_t *type = json_object_get(node->metadata, "node_type");
        node->version = 3;
        node->is_array = is_text(type, "array");
        node->attributes = json_incref(json_object_get(node->metadata, "attributes"));
        TRY(check_version(store, node));
        return node->is_array || is_text(type, "group")
                   ? DONE
                   : MALFORMED(store->base.subject, "node_type");
    }
    TRY(read_json(store, path, ".zarray", &node->metadata));
    node->is_array = node->metadata != NULL;
    if (!node->is_array)
        TRY(read_json(store, path, ".zgroup", &node->metadata));
    TRY(read_json(store, path, ".zattrs", &node->attributes));
    node->version = node->metadata != NULL || node->attributes != NULL ? 2 : 0;
    return check_version(store, node);
}

void node_release(zarr_node *node)
{
    json_decref(node->metadata);
    json_decref(node->attributes);
    *node = (zarr_node){0};
}

json_t *node_ome_attribute(const zarr_node *node, const char *key)
{
    json_t *value = json_object_get(json_object_get(node->attributes, "ome"), key);
    return value != NULL ? value : json_object_get(node->attributes, key);
}
