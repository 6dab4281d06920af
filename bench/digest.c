#include "digest.h"

#include <stdlib.h>

#include "model/grid.h"

/* Reading millions of peaks takes far longer than finding them, so several threads share it. */
#define READERS 16
#define READ_CHUNK 32768

static vxp_context *readers[READERS];

static bool is_in_order(const vxp_peak *before, const vxp_peak *after,
                        const vxp_find_options *options)
{
    if (options->order == VXP_ORDER_VALUE && before->value != after->value)
        return options->minima ? before->value < after->value : before->value > after->value;
    return before->index < after->index;
}

/* Takes every READERS-th chunk, with the peak that follows each. Returns how many are misplaced. */
static int64_t read_share(const vxp_peaks *peaks, const vxp_find_options *options, int reader,
                          uint64_t *sum)
{
    if (readers[reader] == NULL)
        require(NULL, vxp_context_create("cpu", &readers[reader]));
    const int64_t count = vxp_peaks_count(peaks);
    vxp_peak *records = allocate(smaller(count, READ_CHUNK) + 1, sizeof *records);
    int64_t misplaced = 0;
    for (int64_t first = (int64_t)reader * READ_CHUNK; first < count;
         first += (int64_t)READERS * READ_CHUNK) {
        const int64_t read = smaller(count - first, READ_CHUNK + 1);
        require(readers[reader], vxp_peaks_read(readers[reader], peaks, first, read, records));
        for (int64_t i = 0; i < smaller(read, READ_CHUNK); i++) {
            *sum += hash_peak(records[i].index, records[i].value);
            misplaced += i + 1 < read && !is_in_order(&records[i], &records[i + 1], options);
        }
    }
    free(records);
    return misplaced;
}

digest digest_list(const vxp_peaks *peaks, const vxp_find_options *options)
{
    const int64_t count = vxp_peaks_count(peaks);
    const int needed = (int)smaller(vxp_divide_up(count, READ_CHUNK), READERS);
    uint64_t sum = 0;
    int64_t misplaced = 0;
#pragma omp parallel for reduction(+ : sum, misplaced) if (needed > 1)
    for (int reader = 0; reader < needed; reader++)
        misplaced += read_share(peaks, options, reader, &sum);
    return (digest){misplaced == 0 ? count : -1, sum};
}

void close_list_readers(void)
{
    for (int reader = 0; reader < READERS; reader++)
        vxp_context_destroy(readers[reader]);
}

digest digest_dense(const vxp_array *host, int64_t voxels)
{
    enum {
        BLOCK = 256
    };
    static const uint32_t zeros[BLOCK];
    const int64_t size = (int64_t)vxp_type_size(host->type);
    int64_t count = 0;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : count, sum)
    for (int64_t first = 0; first < voxels; first += BLOCK) {
        const int64_t end = smaller(first + BLOCK, voxels);
        const char *block = (const char *)host->data + first * size;
        if (memcmp(block, zeros, (size_t)((end - first) * size)) == 0)
            continue;
        for (int64_t index = first; index < end; index++)
            if (bits_at(host, index) != 0) {
                count++;
                sum += hash_peak(index, value_at(host, index));
            }
    }
    return (digest){count, sum};
}
