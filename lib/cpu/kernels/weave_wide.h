/* Weaving more columns than shuffles can.
 *
 * A word of each column holds as much as a few rows, which have as many words as there are columns.
 * Words are gathered one by one. Narrower units move between them by the vector, with shifts. */
#ifndef VXP_CPU_KERNELS_WEAVE_WIDE_H
#define VXP_CPU_KERNELS_WEAVE_WIDE_H

#include "cpu/kernels/weaving.h"

#define LINE_WORDS (VXP_CACHE_LINE / WORD)
#define LINE_VECTORS (VXP_CACHE_LINE / VECTOR_BYTES)

/* Columns may all fall in one set of the cache, where more than this many evict each other. */
#define CACHE_WAYS 8
#define WIDE_AHEAD 256 /* bytes along a column; lines that came earlier would be evicted too */

#define PAGE ((uintptr_t)4096)
#define PAGES_AT_ONCE 4

/* Where a unit lies in each of a run of words. */
typedef struct origin {
    const char *first;
    int64_t bit;
} origin;

/* For a reader that passes every line in order: asks for one a few pages on, in such a way that
 * PAGES_AT_ONCE pages arrive together. Memory gives those faster than it gives one. */
ALWAYS_INLINE void prefetch_across_pages(const char *data, int64_t offset)
{
    const uintptr_t window = PAGES_AT_ONCE * PAGE;
    const uintptr_t at = (uintptr_t)data + (uintptr_t)offset;
    const uintptr_t line = at % window / VXP_CACHE_LINE;
    const uintptr_t place = line % PAGES_AT_ONCE * PAGE + line / PAGES_AT_ONCE * VXP_CACHE_LINE;
    vxp_prefetch_bytes(data, offset + (int64_t)(window - at % window + place), 1);
}

ALWAYS_INLINE uint64_t load_word(const char *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

/* Without `places`, the words lie `stride` apart. It goes in pairs of words, which is all the
 * alignment that a caller's columns need have. */
ALWAYS_INLINE void gather_line(char *to, const char *from, const int64_t *places, int64_t stride,
                               bool streaming)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < LINE_WORDS; i += 2) {
        const word_pair pair = {
            load_word(from + (places != NULL ? places[i] : i * stride)),
            load_word(from + (places != NULL ? places[i + 1] : (i + 1) * stride))};
        if (streaming)
            vxp_stream_vectors(to + i * WORD, (const char *)&pair, sizeof pair);
        else
            memcpy(to + i * WORD, &pair, sizeof pair);
    }
}

/* The lowest bit of a word's unit number `i`. */
ALWAYS_INLINE int64_t bit_of_unit(int64_t i, int unit)
{
    return 8 * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? WORD - (i + 1) * unit : i * unit);
}

/* Makes a line of words, with a unit from `offset` bytes past each origin. */
ALWAYS_INLINE void pack_line(char *to, const origin *origins, int64_t offset, int unit,
                             bool streaming)
{
    const int per_word = WORD / unit;
    word_vector line[LINE_VECTORS] = {0};
#pragma GCC unroll 8
    for (int i = 0; i < per_word; i++) {
        const word_vector *from = (const word_vector *)(origins[i].first + offset);
        const int64_t bit = unit < WORD ? origins[i].bit : 0;
#pragma GCC unroll 4
        for (int v = 0; v < LINE_VECTORS; v++)
            line[v] |= (from[v] >> bit & vxp_low_bits(8 * unit)) << bit_of_unit(i, unit);
    }
    put_line(to, (const char *)line, streaming);
}

ALWAYS_INLINE void join_wide(const weaving *job, int unit)
{
    const int per_word = WORD / unit;
    const int64_t length = whole_lines(job, unit);
    const int64_t width = job->width;
    const char *later = job->later;
    char *to = job->rows;
    const bool streaming = job->streamed != 0 && (uintptr_t)to % sizeof(word_pair) == 0;
    /* Packing also reads each line at one go, before it can be evicted. */
    const bool packs = unit < WORD || (later == NULL && width > CACHE_WAYS);
    _Alignas(VXP_CACHE_LINE) char packed[VXP_MAX_FIELDS * VXP_CACHE_LINE];
    origin origins[VXP_MAX_FIELDS * WORD];
    int64_t places[VXP_MAX_FIELDS * LINE_WORDS];
    for (int64_t k = 0; k < width; k++) {
        const int64_t apart = (int64_t)((uintptr_t)job->columns[k] - (uintptr_t)job->columns[0]);
#pragma GCC unroll 8
        for (int64_t i = 0; i < per_word; i++)
            origins[i * width + k] = (origin){job->columns[k], bit_of_unit(i, unit)};
#pragma GCC unroll 8
        for (int64_t i = 0; i < LINE_WORDS; i++)
            places[i * width + k] = (packs ? k * VXP_CACHE_LINE : apart) + i * WORD;
    }
    for (int64_t at = 0; at < length; at += VXP_CACHE_LINE) {
        for (int64_t k = 0; packs && k < width; k++)
            pack_line(packed + k * VXP_CACHE_LINE, origins + k * per_word, at, unit, false);
        const char *from = packs ? packed : job->columns[0] + at;
        for (int64_t k = 0; k < width; k++, to += VXP_CACHE_LINE) {
            if (later != NULL)
                vxp_prefetch_bytes(later, at * width + k * VXP_CACHE_LINE, 1);
            else
                vxp_prefetch_bytes(origins[k].first, at + WIDE_AHEAD, 1);
            gather_line(to, from, places + k * LINE_WORDS, 0, streaming);
        }
    }
    finish_rows(true, job, length / unit, unit);
}

ALWAYS_INLINE void part_wide(const weaving *job, int unit)
{
    const int per_word = WORD / unit;
    const int64_t length = whole_lines(job, unit);
    const int64_t width = job->width;
    const char *rows = job->rows;
    const char *later = job->later;
    _Alignas(VXP_CACHE_LINE) char gathered[VXP_MAX_FIELDS * VXP_GROUP * WORD / 2];
    for (int64_t at = 0; unit < WORD && at < length; at += VXP_CACHE_LINE)
        for (int64_t k = 0; k < width; k++)
            gather_line(gathered + at * width + k * VXP_CACHE_LINE, rows + at * width + k * WORD,
                        NULL, width * WORD, false);
    for (int64_t k = 0; k < width; k++) {
        char *to = job->columns[k];
        const bool streaming =
            (job->streamed >> k & 1) != 0 && (uintptr_t)to % sizeof(word_pair) == 0;
        origin origins[WORD];
#pragma GCC unroll 8
        for (int64_t i = 0; i < per_word; i++) {
            const int64_t byte = (i * width + k) * unit;
            origins[i] = (origin){gathered + byte / WORD * VXP_CACHE_LINE,
                                  bit_of_unit(byte % WORD / unit, unit)};
        }
        for (int64_t at = 0; at < length; at += VXP_CACHE_LINE) {
            prefetch_across_pages(later, k * length + at);
            if (unit < WORD)
                pack_line(to + at, origins, at * width, unit, streaming);
            else
                gather_line(to + at, rows + at * width + k * WORD, NULL, width * WORD, streaming);
        }
    }
    finish_rows(false, job, length / unit, unit);
}

#endif
