/* Walks XML with Expat, which fetches no external entity and bounds the others. */
#ifndef VXP_IO_XML_H
#define VXP_IO_XML_H

#include "bytes.h"

/* In bytes, and in elements within each other. */
#define LONGEST_XML (256 << 20)
#define DEEPEST_XML 256

/* Names are without their namespace. The first failure ends the walk. */
typedef struct xml_visitor {
    const char *path, *kind; /* for messages */
    outcome (*start)(void *state, const char *name, const char **attributes);
    /* `text` is the start of what follows the last tag, without spaces at its ends. */
    outcome (*end)(void *state, const char *name, const char *text);
    void *state;
} xml_visitor;

outcome xml_walk(const xml_visitor *visitor, const char *xml);

const char *xml_attribute(const char **attributes, const char *name, const char *otherwise);

/* A whole file as text, for free() after a failure too. */
outcome xml_load(byte_source *source, char **xml);

#endif
