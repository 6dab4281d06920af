#include "compression.h"

#include <string.h>
#ifdef HAVE_BLOSC
#include <blosc.h>
#endif
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

typedef struct transfer {
    const char *from;
    char *to;
    size_t from_size, to_size;
} transfer;

typedef bool unpacker(decompressor *state, transfer bytes);

static bool copy(decompressor *state, transfer bytes)
{
    (void)state;
    if (bytes.from_size == bytes.to_size)
        memcpy(bytes.to, bytes.from, bytes.to_size);
    return bytes.from_size == bytes.to_size;
}

#ifdef HAVE_LIBDEFLATE
static bool has_deflate(decompressor *state)
{
    if (state->deflate == NULL)
        state->deflate = libdeflate_alloc_decompressor();
    return state->deflate != NULL;
}

static bool unpack_zlib(decompressor *state, transfer bytes)
{
    return has_deflate(state) &&
           libdeflate_zlib_decompress(state->deflate, bytes.from, bytes.from_size, bytes.to,
                                      bytes.to_size, NULL) == LIBDEFLATE_SUCCESS;
}

/* A stream may have several members. */
static bool unpack_gzip(decompressor *state, transfer bytes)
{
    size_t taken = 0;
    size_t made = 0;
    while (taken < bytes.from_size && has_deflate(state)) {
        size_t from_member = 0;
        size_t to_member = 0;
        if (libdeflate_gzip_decompress_ex(
                state->deflate, bytes.from + taken, bytes.from_size - taken, bytes.to + made,
                bytes.to_size - made, &from_member, &to_member) != LIBDEFLATE_SUCCESS)
            return false;
        taken += from_member;
        made += to_member;
    }
    return made == bytes.to_size;
}
#else
#define unpack_zlib NULL
#define unpack_gzip NULL
#endif

#ifdef HAVE_ZSTD
static bool unpack_zstd(decompressor *state, transfer bytes)
{
    if (state->zstd == NULL)
        state->zstd = ZSTD_createDCtx();
    return state->zstd != NULL && ZSTD_decompressDCtx(state->zstd, bytes.to, bytes.to_size,
                                                      bytes.from, bytes.from_size) == bytes.to_size;
}
#else
#define unpack_zstd NULL
#endif

#ifdef HAVE_BLOSC
static bool unpack_blosc(decompressor *state, transfer bytes)
{
    (void)state;
    size_t size = 0;
    return blosc_cbuffer_validate(bytes.from, bytes.from_size, &size) == 0 &&
           size == bytes.to_size &&
           blosc_decompress_ctx(bytes.from, bytes.to, size, 1) == (int)size;
}
#else
#define unpack_blosc NULL
#endif

static const struct {
    unpacker *unpack;
    const char *library;
} methods[] = {[UNCOMPRESSED] = {copy, NULL},
               [ZLIB_STREAM] = {unpack_zlib, "libdeflate"},
               [GZIP_STREAM] = {unpack_gzip, "libdeflate"},
               [ZSTD_FRAMES] = {unpack_zstd, "libzstd"},
               [BLOSC_BUFFER] = {unpack_blosc, "c-blosc"}};

const char *compression_lacks(compression method)
{
    return methods[method].unpack == NULL ? methods[method].library : NULL;
}

bool decompress(decompressor *state, compression method, const void *stored, int64_t stored_size,
                void *bytes, int64_t size)
{
    return methods[method].unpack != NULL &&
           methods[method].unpack(state,
                                  (transfer){stored, bytes, (size_t)stored_size, (size_t)size});
}

void decompressor_release(decompressor *state)
{
#ifdef HAVE_LIBDEFLATE
    libdeflate_free_decompressor(state->deflate);
#endif
#ifdef HAVE_ZSTD
    ZSTD_freeDCtx(state->zstd);
#endif
    *state = (decompressor){0};
}
