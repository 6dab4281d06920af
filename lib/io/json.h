/* Values in the little JSON that TIFF files carry. None of these reads past the end of the text. */
#ifndef VXP_IO_JSON_H
#define VXP_IO_JSON_H

#define JSON_SPACES " \t\r\n"

/* From a string's opening quote to its closing one, or to the last character there is. */
const char *json_end_of_string(const char *text);

/* The text from the value of the outermost object's `key` on, or "". The key has its quotes. */
const char *json_value(const char *json, const char *key);

#endif
