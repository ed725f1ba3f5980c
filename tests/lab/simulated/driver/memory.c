/* Keeps the list of what the runtime has allocated, which is all that a kernel may touch.
 *
 * The runtime reserves each allocation's addresses in the process itself, so a card's memory is simply those pages. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "driver.h"

struct allocation {
    struct region region;
    uint64_t handle;
    bool on_card;
    struct allocation *next;
};

static struct allocation *allocations;
static uint64_t last_handle;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct allocation **link_to(uint64_t handle) {
    struct allocation **link = &allocations;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args *call) {
    struct allocation *new = malloc(sizeof *new);
    if (!new)
        return ENOMEM;
    bool pinned = call->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
    new->region = (struct region){call->va_addr, call->size, (uint8_t *)(pinned ? call->mmap_offset : call->va_addr)};
    new->on_card = !pinned;
    pthread_mutex_lock(&lock);
    call->handle = new->handle = ++last_handle;
    new->next = allocations;
    allocations = new;
    pthread_mutex_unlock(&lock);
    call->mmap_offset = 0;
    return 0;
}

int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *call) {
    pthread_mutex_lock(&lock);
    const struct allocation *found = *link_to(call->handle);
    /* Memory that only the card should reach was reserved with no access, and here the card is a thread. */
    if (found && found->on_card)
        mprotect(found->region.host, found->region.size, PROT_READ | PROT_WRITE);
    pthread_mutex_unlock(&lock);
    call->n_success = call->n_devices;
    return 0;
}

int free_memory(struct kfd_ioctl_free_memory_of_gpu_args *call) {
    pthread_mutex_lock(&lock);
    struct allocation **link = link_to(call->handle), *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    free(found);
    return 0;
}

bool find_region(uint64_t address, struct region *found) {
    pthread_mutex_lock(&lock);
    const struct allocation *each = allocations;
    while (each && address - each->region.start >= each->region.size)
        each = each->next;
    if (each)
        *found = each->region;
    pthread_mutex_unlock(&lock);
    return each;
}
