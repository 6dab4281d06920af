/* A caller's own use of CUDA. Each function returns NULL, or CUDA's message. */
#ifndef TESTS_PRODUCER_H
#define TESTS_PRODUCER_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

/* The stream does not synchronise with the legacy default stream. */
const char *create_stream(void **stream);
const char *destroy_stream(void *stream);

/* Queues a kernel that idles for about a tenth of a second and then copies. It does not wait. */
const char *produce_slowly(void *stream, const void *source, size_t size, void *destination);

/* A capture that any thread's allocation or wait spoils. The replay waits for the graph. */
const char *begin_capture(void *stream);
const char *end_capture(void *stream, void **graph);
const char *replay_and_destroy(void *graph, void *stream);

const char *allocate_managed(size_t size, void **data);
const char *free_managed(void *data);

VXP_END_DECLS

#endif
