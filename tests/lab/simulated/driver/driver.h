/* What the parts of the simulated driver share. HOME is the directory that cards.py fills.
 *
 * The driver is loaded into every process through /etc/ld.so.preload. So it needs only libc, does nothing before the
 * first ioctl on a card, and exports only the functions that it replaces. */
#pragma once
#include <linux/kfd_ioctl.h>
#include <stddef.h>

#include "../launch.h"

#define EXPORTED __attribute__((visibility("default")))

/* One entry of the file HOME/cards. */
struct card {
    char target[16];
    uint32_t gpu_id, render_minor, device_id, revision, family, memory_gib, computes;
};

/* Those that take an ioctl's arguments give 0 or an errno. */

/* events.c */
int create_event(struct kfd_ioctl_create_event_args *call);
int wait_for_events(struct kfd_ioctl_wait_events_args *call);
void report_memory_fault(const struct card *card, uint64_t address);

/* memory.c */
int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args *call);
int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *call);
int free_memory(struct kfd_ioctl_free_memory_of_gpu_args *call);
bool find_region(uint64_t address, struct region *found);

/* queues.c */
int create_queue(const struct card *card, struct kfd_ioctl_create_queue_args *call);
int destroy_queue(struct kfd_ioctl_destroy_queue_args *call);
uint64_t nanoseconds(void);

/* trace.c */
void trace_dispatch(const struct card *card, const char *kernel);
const char *kernel_name(uint64_t descriptor);
void *runtime_function(const char *name);
