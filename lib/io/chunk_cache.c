#include "chunk_cache.h"

#include <search.h>
#include <stdlib.h>

/* A buffer starts with its chunk's number. */
static int compare_chunks(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static chunk_buffer *find(const chunk_cache *cache, int64_t chunk)
{
    chunk_buffer *const *node = tfind(&chunk, &cache->tree, compare_chunks);
    return node != NULL ? *node : NULL;
}

static void take_out(chunk_cache *cache, chunk_buffer *buffer)
{
    TAILQ_REMOVE(&cache->queue, buffer, queue);
    if (buffer->chunk != NO_CHUNK)
        tdelete(buffer, &cache->tree, compare_chunks);
}

void chunk_cache_open(chunk_cache *cache, int64_t size)
{
    *cache = (chunk_cache){.size = size, .most = 1};
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->queue);
}

void chunk_cache_empty(chunk_cache *cache)
{
    for (chunk_buffer *next = TAILQ_FIRST(&cache->queue); next != NULL;) {
        chunk_buffer *buffer = next;
        next = TAILQ_NEXT(buffer, queue);
        tdelete(buffer, &cache->tree, compare_chunks);
        free(buffer);
    }
    TAILQ_INIT(&cache->queue);
    cache->count = 0;
}

void chunk_cache_close(chunk_cache *cache)
{
    chunk_cache_empty(cache);
    pthread_mutex_destroy(&cache->lock);
}

bool chunk_cache_expect(chunk_cache *cache, int64_t chunk)
{
    chunk_buffer *buffer = find(cache, chunk);
    if (buffer == NULL)
        return false;
    buffer->read = cache->read;
    TAILQ_REMOVE(&cache->queue, buffer, queue);
    TAILQ_INSERT_TAIL(&cache->queue, buffer, queue);
    return true;
}

chunk_buffer *chunk_cache_take(chunk_cache *cache, int64_t chunk)
{
    pthread_mutex_lock(&cache->lock);
    chunk_buffer *buffer = find(cache, chunk);
    if (buffer != NULL)
        take_out(cache, buffer);
    pthread_mutex_unlock(&cache->lock);
    return buffer;
}

/* Where one read wants more than fits, the most recently used gives way. The next read is likely to
 * want the same chunks in the same order, and would otherwise find none of them. */
static chunk_buffer *choose_buffer(chunk_cache *cache)
{
    chunk_buffer *first = TAILQ_FIRST(&cache->queue);
    if (first == NULL || (first->chunk != NO_CHUNK && cache->count < cache->most))
        return NULL;
    return first->chunk == NO_CHUNK || first->read != cache->read
               ? first
               : TAILQ_LAST(&cache->queue, chunk_queue);
}

chunk_buffer *chunk_cache_take_empty(chunk_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    chunk_buffer *buffer = choose_buffer(cache);
    if (buffer != NULL) {
        take_out(cache, buffer);
    } else {
        buffer = allocate(1, sizeof *buffer + (size_t)cache->size);
        cache->count += buffer != NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    return buffer;
}

void chunk_cache_put(chunk_cache *cache, chunk_buffer *buffer, int64_t chunk)
{
    pthread_mutex_lock(&cache->lock);
    buffer->chunk = chunk;
    buffer->read = cache->read;
    if (chunk != NO_CHUNK && tsearch(buffer, &cache->tree, compare_chunks) != NULL) {
        TAILQ_INSERT_TAIL(&cache->queue, buffer, queue);
    } else {
        buffer->chunk = NO_CHUNK;
        TAILQ_INSERT_HEAD(&cache->queue, buffer, queue);
    }
    pthread_mutex_unlock(&cache->lock);
}
