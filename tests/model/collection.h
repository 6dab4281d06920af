/* Collections of records in any layout and memory, and checks on each of their bytes. */
#ifndef TESTS_COLLECTION_H
#define TESTS_COLLECTION_H

#include "harness/harness.h"

/* Where the manual says that a field lies. */
int64_t field_offset(const vxp_records *records, int64_t i, const vxp_field *field);

/* Full of junk, for vxp_records_release(). */
vxp_records draw_records(generator *random, const vxp_schema *schema, int64_t count);

/* A copy of their bytes, for free(). */
char *download_records(const vxp_records *records);

/* `to` held `before`, and should now have `count` records of `from` from number `at` on. */
void expect_copied(const vxp_records *from, int64_t first, int64_t count, const vxp_records *to,
                   int64_t at, char *before);

#endif
