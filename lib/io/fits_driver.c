#include "fits_driver.h"

#include <fitsio2.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"

#define SCHEME "voxpeak://"
#define CARD_SIZE 80
#define KEY_SIZE 8

static struct {
    pthread_mutex_t lock;
    bool is_registered;
    bool is_rice; /* the method of the header that was read last */
    byte_source *source;
    int64_t position;
    unsigned long opened;
} driver = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void)
{
    pthread_mutex_lock(&driver.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&driver.lock);
}

/* A fork waits for its turn, or the child would wait for ever for a thread that it lacks. */
__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(lock, unlock, unlock);
}

void fits_driver_enter(byte_source *source, int64_t position)
{
    lock();
    driver.source = source;
    driver.position = position;
}

int64_t fits_driver_leave(void)
{
    const int64_t position = driver.position;
    driver.source = NULL;
    fits_clear_errmsg();
    unlock();
    return position;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is CFITSIO's */
static int open_source(char *name, int mode, int *handle)
{
    (void)name, (void)mode;
    *handle = 0;
    return driver.source != NULL ? 0 : FILE_NOT_OPENED;
}

static int leave_open(int handle)
{
    (void)handle;
    return 0;
}

static int size_of(int handle, LONGLONG *size)
{
    (void)handle;
    *size = driver.source->size;
    return 0;
}

static int seek(int handle, LONGLONG offset)
{
    (void)handle;
    driver.position = offset;
    return offset >= 0 ? 0 : SEEK_ERROR;
}

/* CFITSIO divides by these as soon as it has read a header, whatever they are. */
static bool has_zero_divisor(const char *block)
{
    for (const char *at = block; at < block + IOBUFLEN; at += CARD_SIZE) {
        if (at[0] != 'Z' || at[KEY_SIZE] != '=')
            continue;
        char card[CARD_SIZE + 1] = "";
        memcpy(card, at, CARD_SIZE);
        if (starts_with(card, "ZCMPTYPE"))
            driver.is_rice = strstr(card, "'RICE") != NULL;
        if ((starts_with(card, "ZTILE") || (driver.is_rice && starts_with(card, "ZVAL1 "))) &&
            (int)strtol(card + KEY_SIZE + 1, NULL, 10) <= 0) {
            fits_write_errmsg("a tile or its blocks have no size");
            return true;
        }
    }
    return false;
}

/* Some programs leave out the padding of the last block. */
static int read_next(int handle, void *bytes, long count)
{
    (void)handle;
    const int64_t held = smaller(count, driver.source->size - driver.position);
    if (held <= 0 || count - held >= IOBUFLEN)
        return END_OF_FILE;
    if (bytes_read(driver.source, driver.position, held, bytes) != DONE)
        return READ_ERROR;
    memset((char *)bytes + held, 0, (size_t)(count - held));
    driver.position += count;
    return count == IOBUFLEN && has_zero_divisor(bytes) ? READ_ERROR : 0;
}

outcome fits_driver_open(fitsfile **file)
{
    if (!driver.is_registered) {
        TRY(fits_driver_outcome(fits_init_cfitsio()));
        TRY(fits_driver_outcome(fits_register_driver((char[]){SCHEME}, NULL, NULL, NULL, NULL, NULL,
                                                     NULL, open_source, NULL, NULL, leave_open,
                                                     NULL, size_of, NULL, seek, read_next, NULL)));
        driver.is_registered = true;
    }
    /* CFITSIO may share what it has of two files with one name. */
    char name[64];
    snprintf(name, sizeof name, SCHEME "%lu", driver.opened++);
    int status = 0;
    return fits_driver_outcome(fits_open_file(file, name, READONLY, &status));
}

outcome fits_driver_outcome(int status)
{
    if (status == 0)
        return DONE;
    char reason[FLEN_STATUS];
    char detail[FLEN_ERRMSG];
    fits_get_errstatus(status, reason);
    const bool has_detail = fits_read_errmsg(detail) != 0 && strstr(detail, SCHEME) == NULL;
    return FAIL(driver.source->path, "the FITS file is truncated or corrupt: %s%s%s", reason,
                has_detail ? "; " : "", has_detail ? detail : "");
}
