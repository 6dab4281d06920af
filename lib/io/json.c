#include "json.h"

#include "formats.h"

const char *json_end_of_string(const char *text)
{
    do
        text += text[0] == '\\' && text[1] != '\0' && text[2] != '\0' ? 2 : text[1] != '\0';
    while (text[0] != '"' && text[1] != '\0');
    return text;
}

/* The user's own metadata lies deeper, and may have the same keys. */
const char *json_value(const char *json, const char *key)
{
    int64_t depth = 0;
    for (const char *at = json; *at != '\0'; at++) {
        if (depth == 1 && starts_with(at, key)) {
            const char *colon = at + strlen(key) + strspn(at + strlen(key), JSON_SPACES);
            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, JSON_SPACES);
        }
        depth += (*at == '{') - (*at == '}');
        if (*at == '"')
            at = json_end_of_string(at);
    }
    return "";
}
