/* All of it lies in one mapping, so that one mprotect() opens or closes it. It is open while any
 * thread is in a call of the mock. So a stray access may go unseen while another thread makes a
 * call, but no proper one can fault. */
#include "memory.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define CAPACITY ((size_t)1 << 30)
#define ALIGNMENT 256 /* as cudaMalloc() gives */

typedef struct allocation {
    size_t start, end;
    struct allocation *next;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *base;
static allocation *allocations; /* in rising order */
static int calls;

static void require(bool succeeded)
{
    if (succeeded)
        return;
    perror("the mock GPU's memory");
    abort();
}

__attribute__((constructor)) static void map_memory(void)
{
    base = mmap(NULL, CAPACITY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(base != MAP_FAILED);
}

/* Takes the first gap that is large enough. */
void *device_allocate(size_t size)
{
    pthread_mutex_lock(&lock);
    size_t start = 0;
    allocation **link = &allocations;
    for (; *link != NULL && (*link)->start - start < size; link = &(*link)->next)
        start = (*link)->end;
    allocation *made = size <= CAPACITY - start ? malloc(sizeof *made) : NULL;
    if (made != NULL) {
        *made = (allocation){start, start + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, *link};
        *link = made;
    }
    pthread_mutex_unlock(&lock);
    return made != NULL ? base + start : NULL;
}

void device_free(void *data)
{
    pthread_mutex_lock(&lock);
    allocation **link = &allocations;
    while (*link != NULL && base + (*link)->start != data)
        link = &(*link)->next;
    allocation *freed = *link;
    require(freed != NULL);
    *link = freed->next;
    pthread_mutex_unlock(&lock);
    free(freed);
}

bool is_on_device(const void *address)
{
    return (uintptr_t)address - (uintptr_t)base < CAPACITY;
}

void enter_device(void)
{
    pthread_mutex_lock(&lock);
    if (calls++ == 0)
        require(mprotect(base, CAPACITY, PROT_READ | PROT_WRITE) == 0);
    pthread_mutex_unlock(&lock);
}

void leave_device(void)
{
    pthread_mutex_lock(&lock);
    if (--calls == 0)
        require(mprotect(base, CAPACITY, PROT_NONE) == 0);
    pthread_mutex_unlock(&lock);
}
