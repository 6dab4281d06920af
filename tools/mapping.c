#include "mapping.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "read/raw.h"
#include "write/output.h"

#define LEAST_BYTES (32 << 20) /* less is soon copied */
#define PROBES 64

/* Judges by a few bytes. mincore() would not tell of other people's files. */
static bool is_cached(const byte_source *file, int64_t offset, int64_t size)
{
    int hits = 0;
#ifdef RWF_NOWAIT
    char byte = 0;
    const struct iovec probe = {&byte, 1};
    while (hits < PROBES &&
           preadv2(file->descriptor, &probe, 1, offset + size / PROBES * hits, RWF_NOWAIT) == 1)
        hits++;
#else
    (void)file, (void)offset, (void)size;
#endif
    return hits == PROBES;
}

static void end_for_lost_pages(int number)
{
    static const char message[] = "voxpeak: the input was truncated or lost during the search\n";
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    (void)number;
    while (atomic_flag_test_and_set(&ending))
        pause(); /* another thread came first */
    output_drop_drafts();
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(FAILED);
}

static void *map_pages(const mapped_frame *frame, int flags)
{
    return mmap(frame->pages, (size_t)frame->size, PROT_READ, MAP_SHARED | flags,
                frame->file->descriptor, frame->offset);
}

mapped_frame mapping_open(const image_reader *image, int64_t frame, int64_t channel)
{
    const int64_t element = (int64_t)vxp_type_size(image->type);
    const int64_t size = reader_voxels(image) * element;
    const int64_t start = raw_frame_offset(image, frame, channel);
    if (start < 0 || start % element != 0 || size < LEAST_BYTES ||
        !is_cached(&image->bytes, start, size))
        return (mapped_frame){0};
    const int64_t lead = start % sysconf(_SC_PAGESIZE);
    mapped_frame mapped = {.file = &image->bytes, .offset = start - lead, .size = lead + size};
    mapped.pages = map_pages(&mapped, 0);
    if (mapped.pages == MAP_FAILED)
        return (mapped_frame){0};
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = end_for_lost_pages}, NULL);
    mapped.voxels = (const char *)mapped.pages + lead;
    return mapped;
}

/* Mapping anew frees the page tables too, which madvise() would walk again each time. */
outcome mapping_shed(const mapped_frame *frame)
{
    if (frame->voxels != NULL && map_pages(frame, MAP_FIXED) == MAP_FAILED)
        return FAIL(frame->file->path, "cannot read: %s", strerror(errno));
    return DONE;
}

void mapping_close(mapped_frame *frame)
{
    if (frame->voxels != NULL)
        munmap(frame->pages, (size_t)frame->size);
    *frame = (mapped_frame){0};
}
