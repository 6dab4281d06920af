/* Buffers for decoded chunks. A thread takes one out, uses it alone, and puts it back. */
#ifndef VXP_IO_CHUNK_CACHE_H
#define VXP_IO_CHUNK_CACHE_H

#include <pthread.h>
#include <stddef.h>

#include "report.h"

#define NO_CHUNK (-1)

typedef struct chunk_buffer {
    int64_t chunk; /* the number of the one that it holds, or NO_CHUNK */
    int64_t read;  /* the last that wanted it */
    struct chunk_buffer *before, *after;
    _Alignas(max_align_t) char elements[];
} chunk_buffer;

typedef struct chunk_cache {
    int64_t size;        /* of a chunk, in bytes */
    int64_t count, most; /* of buffers. There must be one for each thread. */
    int64_t read;        /* the number of the current one */
    pthread_mutex_t lock;
    void *tree;                 /* by chunk, for tsearch() */
    chunk_buffer *first, *last; /* a queue: empty ones, then the least recently used */
} chunk_cache;

void chunk_cache_open(chunk_cache *cache, int64_t size);

/* Frees all buffers. The cache can still be used. */
void chunk_cache_empty(chunk_cache *cache);

void chunk_cache_close(chunk_cache *cache);

/* Says that the current read will want a chunk, and returns whether the cache has it. */
bool chunk_cache_expect(chunk_cache *cache, int64_t chunk);

/* The buffer that holds a chunk, or NULL. */
chunk_buffer *chunk_cache_take(chunk_cache *cache, int64_t chunk);

/* An empty buffer, or NULL after a report. */
chunk_buffer *chunk_cache_take_empty(chunk_cache *cache);

/* Puts it back as holding that chunk, or NO_CHUNK. */
void chunk_cache_put(chunk_cache *cache, chunk_buffer *buffer, int64_t chunk);

#endif
