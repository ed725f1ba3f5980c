/* Works through each AQL queue in a thread of its own, and gives kernels to the interpreter. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

#include "driver.h"

enum { MAX_QUEUES = 1024, POLL_MICROSECONDS = 250, BARRIER_SIGNALS = 5 };
enum { PACKET_INVALID = 1, PACKET_DISPATCH = 2, PACKET_BARRIER_AND = 3, PACKET_BARRIER_OR = 5 };
/* From hsa_signal_condition_t. */
enum { LESS_THAN = 2 };
/* Offsets in the runtime's amd_queue_t. */
enum { LENGTH_OFFSET = 24, READ_INDEX_OFFSET = 128, INACTIVE_SIGNAL_OFFSET = 192 };
/* What a card's trap handler puts in the inactive signal. */
#define ILLEGAL_INSTRUCTION_CODE 0x40000000u
#define TRAP_CODE 0x80000000u

_Static_assert(sizeof(struct packet) == 64, "an AQL packet has 64 bytes");

/* The runtime's amd_signal_t. */
struct signal {
    int64_t kind;
    _Atomic int64_t value;
    uint64_t event[2], started, ended;
};

struct queue {
    const struct card *card;
    uint64_t address;
    struct packet *ring;
    size_t length;
    _Atomic uint64_t *read, *written;
    atomic_bool stopping;
    pthread_t worker;
};

static struct queue queues[MAX_QUEUES];
static atomic_uint last_queue;
static struct outcome (*execute)(const struct launch *);
static pthread_once_t interpreter_loaded = PTHREAD_ONCE_INIT;

uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void load_interpreter(void) {
    void *library = dlopen(HOME "/interpreter.so", RTLD_NOW);
    if (!library) {
        fprintf(stderr, "simulated card: %s\n", dlerror());
        _exit(EX_SOFTWARE);
    }
    execute = dlsym(library, "execute");
}

/* Tells whether the kernel finished. A fault goes to the runtime as from a real card, so the message is its own. */
static bool run_kernel(const struct queue *queue, const struct packet *packet) {
    const char *kernel = kernel_name(packet->descriptor);
    trace_dispatch(queue->card, kernel);
    if (!queue->card->computes)
        return true;
    pthread_once(&interpreter_loaded, load_interpreter);
    struct launch launch = {packet, queue->address, *queue->read, queue->card->target, kernel, find_region};
    struct outcome outcome = execute(&launch);
    struct signal *inactive = *(struct signal **)(queue->address + INACTIVE_SIGNAL_OFFSET);
    switch (outcome.ending) {
    case FINISHED: break;
    case ILLEGAL_INSTRUCTION: inactive->value = ILLEGAL_INSTRUCTION_CODE; break;
    case TRAPPED: inactive->value = TRAP_CODE; break;
    case MEMORY_FAULT: report_memory_fault(queue->card, outcome.address); break;
    }
    return outcome.ending == FINISHED;
}

static bool is_held_back(const struct packet *packet, uint8_t type) {
    if (type != PACKET_BARRIER_AND && type != PACKET_BARRIER_OR)
        return type == PACKET_INVALID;
    struct signal *const *signals = (struct signal *const *)packet + 1;
    int given = 0, pending = 0;
    for (int index = 0; index < BARRIER_SIGNALS; index++)
        if (signals[index]) {
            given++;
            pending += signals[index]->value != 0;
        }
    return pending && (type == PACKET_BARRIER_AND || pending == given);
}

static void *drain(void *argument) {
    struct queue *queue = argument;
    while (!queue->stopping) {
        struct packet *packet = &queue->ring[*queue->read % queue->length];
        uint8_t type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) & 0xff;
        if (*queue->read >= *queue->written || is_held_back(packet, type)) {
            usleep(POLL_MICROSECONDS);
            continue;
        }
        uint64_t started = nanoseconds();
        if (type == PACKET_DISPATCH && !run_kernel(queue, packet))
            break;
        /* The slot may be filled again as soon as the read index moves. */
        struct signal *completion = packet->completion;
        __atomic_store_n(&packet->header, PACKET_INVALID, __ATOMIC_RELEASE);
        ++*queue->read;
        if (completion) {
            completion->started = started;
            completion->ended = nanoseconds();
            --completion->value;
        }
    }
    return NULL;
}

/* HIP spins in this function until a kernel ends. Here that would take a processor from the card. */
EXPORTED int64_t hsa_signal_wait_scacquire(struct signal *signal, int condition, int64_t value, uint64_t timeout,
                                           int manner) {
    static int64_t (*_Atomic wait)(struct signal *, int, int64_t, uint64_t, int);
    if (!wait)
        wait = runtime_function(__func__);
    if (condition != LESS_THAN)
        return wait(signal, condition, value, timeout, manner);
    for (uint64_t start = nanoseconds(); signal->value >= value && nanoseconds() - start < timeout;)
        usleep(POLL_MICROSECONDS);
    return signal->value;
}

int create_queue(const struct card *card, struct kfd_ioctl_create_queue_args *call) {
    if (!card || call->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
        return EINVAL;
    unsigned id = ++last_queue;
    if (id >= MAX_QUEUES)
        return ENOMEM;
    struct queue *queue = &queues[id];
    queue->card = card;
    queue->ring = (void *)call->ring_base_address;
    queue->address = call->read_pointer_address - READ_INDEX_OFFSET;
    /* Not from ring_size, which is doubled for gfx8 because a real card has the ring mapped twice. */
    queue->length = *(uint32_t *)(queue->address + LENGTH_OFFSET);
    queue->read = (void *)call->read_pointer_address;
    queue->written = (void *)call->write_pointer_address;
    call->queue_id = id;
    call->doorbell_offset = 0;
    return pthread_create(&queue->worker, NULL, drain, queue);
}

int destroy_queue(struct kfd_ioctl_destroy_queue_args *call) {
    queues[call->queue_id].stopping = 1;
    return pthread_join(queues[call->queue_id].worker, NULL);
}
