/* The metadata of a group or an array in a store, in either version of Zarr. */
#ifndef VXP_IO_ZARR_NODE_H
#define VXP_IO_ZARR_NODE_H

#include <jansson.h>
#include <string.h>

#include "../link.h"
#include "identity.h"

typedef struct zarr_store {
    link_base base;
    file_set *files; /* gets each file of metadata that is read */
    int64_t *size;   /* of those so far, in bytes */
} zarr_store;

/* From the store's top: empty, or ending in a slash. */
typedef struct node_path {
    char text[1024];
} node_path;

typedef struct zarr_node {
    node_path path;
    int version; /* of Zarr; 0 if there is no node */
    bool is_array;
    json_t *metadata, *attributes; /* either may be NULL */
} zarr_node;

/* `name` may have several parts, or none. */
outcome node_join(const zarr_store *store, const node_path *parent, const char *name,
                  node_path *path);

/* Release the node after a failure too. */
outcome node_read(const zarr_store *store, const node_path *path, zarr_node *node);

void node_release(zarr_node *node);

/* An attribute of OME's, which from version 0.5 on are in an object of their own. */
json_t *node_ome_attribute(const zarr_node *node, const char *key);

/* "" for anything but a string. */
static inline const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static inline bool is_text(const json_t *value, const char *text)
{
    return strcmp(text_of(value), text) == 0;
}

static inline bool is_absent(const json_t *value)
{
    return value == NULL || json_is_null(value);
}

#define MALFORMED(subject, key) FAIL(subject, "the Zarr metadata has no valid \"%s\"", key)

#endif
