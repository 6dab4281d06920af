#include "chunk_cache.h"

#include <search.h>
#include <stdlib.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* A buffer starts with its chunk's number. Chunks come in rising order, and Windows and macOS do
 * not balance the tree, so the numbers are scrambled. */
static int compare_chunks(const void *a, const void *b)
{
    const uint64_t left = (uint64_t) * (const int64_t *)a * GOLDEN_RATIO;
    const uint64_t right = (uint64_t) * (const int64_t *)b * GOLDEN_RATIO;
    return (left > right) - (left < right);
}

static chunk_buffer *find(const chunk_cache *cache, int64_t chunk)
{
    chunk_buffer *const *node = tfind(&chunk, &cache->tree, compare_chunks);
    return node != NULL ? *node : NULL;
}

static void leave_queue(chunk_cache *cache, const chunk_buffer *buffer)
{
    *(buffer->before != NULL ? &buffer->before->after : &cache->first) = buffer->after;
    *(buffer->after != NULL ? &buffer->after->before : &cache->last) = buffer->before;
}

/* After `before`, or first if that is NULL. */
static void join_queue(chunk_cache *cache, chunk_buffer *buffer, chunk_buffer *before)
{
    chunk_buffer **link = before != NULL ? &before->after : &cache->first;
    buffer->before = before;
    buffer->after = *link;
    *link = buffer;
    *(buffer->after != NULL ? &buffer->after->before : &cache->last) = buffer;
}

static void take_out(chunk_cache *cache, chunk_buffer *buffer)
{
    leave_queue(cache, buffer);
    if (buffer->chunk != NO_CHUNK)
        tdelete(buffer, &cache->tree, compare_chunks);
}

void chunk_cache_open(chunk_cache *cache, int64_t size)
{
    *cache = (chunk_cache){.size = size, .most = 1};
    pthread_mutex_init(&cache->lock, NULL);
}

void chunk_cache_empty(chunk_cache *cache)
{
    for (chunk_buffer *next = cache->first; next != NULL;) {
        chunk_buffer *buffer = next;
        next = buffer->after;
        tdelete(buffer, &cache->tree, compare_chunks);
        free(buffer);
    }
    cache->first = cache->last = NULL;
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
    leave_queue(cache, buffer);
    join_queue(cache, buffer, cache->last);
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
    chunk_buffer *first = cache->first;
    if (first == NULL || (first->chunk != NO_CHUNK && cache->count < cache->most))
        return NULL;
    return first->chunk == NO_CHUNK || first->read != cache->read ? first : cache->last;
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
        join_queue(cache, buffer, cache->last);
    } else {
        buffer->chunk = NO_CHUNK;
        join_queue(cache, buffer, NULL);
    }
    pthread_mutex_unlock(&cache->lock);
}
