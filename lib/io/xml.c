#include "xml.h"

#include <expat.h>
#include <string.h>

#define NAMESPACE_END '|'

typedef struct xml_walker {
    const xml_visitor *visitor;
    XML_Parser parser;
    outcome result;
    int depth;
    size_t length;
    char text[1024];
} xml_walker;

const char *xml_attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; attributes[0] != NULL; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

static const char *local_name(const char *name)
{
    const char *separator = strrchr(name, NAMESPACE_END);
    return separator != NULL ? separator + 1 : name;
}

static void pass_tag(xml_walker *walker)
{
    walker->length = 0;
    if (walker->result != DONE)
        XML_StopParser(walker->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    xml_walker *walker = data;
    const xml_visitor *visitor = walker->visitor;
    if (++walker->depth > DEEPEST_XML)
        walker->result =
            FAIL(visitor->path, "the %s is nested more than %d deep", visitor->kind, DEEPEST_XML);
    if (walker->result == DONE)
        walker->result = visitor->start(visitor->state, local_name(name), attributes);
    pass_tag(walker);
}

static void on_text(void *data, const char *text, int length)
{
    xml_walker *walker = data;
    for (int i = 0; i < length && walker->length + 1 < sizeof walker->text; i++)
        if (walker->length > 0 || (unsigned char)text[i] > ' ')
            walker->text[walker->length++] = text[i];
}

static void on_end(void *data, const char *name)
{
    xml_walker *walker = data;
    const xml_visitor *visitor = walker->visitor;
    walker->depth--;
    while (walker->length > 0 && (unsigned char)walker->text[walker->length - 1] <= ' ')
        walker->length--;
    walker->text[walker->length] = '\0';
    if (walker->result == DONE)
        walker->result = visitor->end(visitor->state, local_name(name), walker->text);
    pass_tag(walker);
}

static outcome check_length(const char *path, uint64_t length)
{
    if (length > LONGEST_XML)
        return FAIL(path, "cannot read XML of more than %d MiB", LONGEST_XML >> 20);
    return DONE;
}

outcome xml_walk(const xml_visitor *visitor, const char *xml)
{
    TRY(check_length(visitor->path, strlen(xml)));
    xml_walker walker = {.visitor = visitor, .parser = XML_ParserCreateNS(NULL, NAMESPACE_END)};
    if (walker.parser == NULL)
        return FAIL(NULL, "out of memory");
    XML_SetUserData(walker.parser, &walker);
    XML_SetElementHandler(walker.parser, on_start, on_end);
    XML_SetCharacterDataHandler(walker.parser, on_text);
    if (XML_Parse(walker.parser, xml, (int)strlen(xml), XML_TRUE) != XML_STATUS_OK &&
        walker.result == DONE)
        walker.result = FAIL(visitor->path, "the %s is corrupt: %s", visitor->kind,
                             XML_ErrorString(XML_GetErrorCode(walker.parser)));
    XML_ParserFree(walker.parser);
    return walker.result;
}

outcome xml_load(byte_source *source, char **xml)
{
    *xml = NULL;
    TRY(check_length(source->path, (uint64_t)source->size));
    *xml = allocate(source->size + 1, 1);
    return *xml != NULL ? bytes_read(source, 0, source->size, *xml) : FAILED;
}
