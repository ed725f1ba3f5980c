/* KFD's events. There are no interrupts, so the only one that ever fires is the report of a memory fault. */
#include <stdatomic.h>
#include <unistd.h>

#include "driver.h"

enum { EVENT_SLOTS = 4096, PAGE_BYTES = 4096 };

static atomic_uint last_event, memory_event, faulted_gpu;
static _Atomic uint64_t faulted_address;

int create_event(struct kfd_ioctl_create_event_args *call) {
    call->event_id = ++last_event % EVENT_SLOTS;
    call->event_slot_index = call->event_trigger_data = call->event_id;
    call->event_page_offset = 0;
    if (call->event_type == KFD_IOC_EVENT_MEMORY)
        memory_event = call->event_id;
    return 0;
}

int wait_for_events(struct kfd_ioctl_wait_events_args *call) {
    struct kfd_event_data *events = (void *)call->events_ptr;
    for (size_t index = 0; faulted_gpu && index < call->num_events; index++)
        if (events[index].event_id == memory_event) {
            events[index].memory_exception_data = (struct kfd_hsa_memory_exception_data){
                .failure.NotPresent = 1, .va = faulted_address / PAGE_BYTES * PAGE_BYTES, .gpu_id = faulted_gpu};
            call->wait_result = KFD_IOC_WAIT_RESULT_COMPLETE;
            return 0;
        }
    /* After a time-out the runtime looks at the signal's value again. */
    usleep(500);
    call->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
    return 0;
}

void report_memory_fault(const struct card *card, uint64_t address) {
    faulted_address = address;
    faulted_gpu = card->gpu_id;
}
