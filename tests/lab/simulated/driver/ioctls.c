/* Answers the ioctls of amdgpu and KFD in the process that makes them.
 *
 * The device nodes are copies of /dev/zero, so the kernel itself checks permissions and maps memory. */
#include <drm/amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "driver.h"

enum { MAX_CARDS = 16 };
#define GIB (1ULL << 30)

static struct card cards[MAX_CARDS];
static size_t card_count;
static pthread_once_t cards_read = PTHREAD_ONCE_INIT;

static void read_cards(void) {
    int file = open(HOME "/cards", O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, cards, sizeof cards);
    card_count = size > 0 ? size / sizeof *cards : 0;
    close(file);
}

static const struct card *card_with_id(uint32_t gpu_id) {
    for (size_t index = 0; index < card_count; index++)
        if (cards[index].gpu_id == gpu_id)
            return &cards[index];
    return NULL;
}

static int list_apertures(struct kfd_ioctl_get_process_apertures_new_args *call) {
    struct kfd_process_device_apertures *aperture = (void *)call->kfd_process_device_apertures_ptr;
    for (size_t index = 0; index < card_count && index < call->num_of_nodes; index++, aperture++) {
        aperture->gpu_id = cards[index].gpu_id;
        aperture->gpuvm_base = 0x10000;
        aperture->gpuvm_limit = (1ULL << 47) - 1;
        aperture->lds_base = SHARED_APERTURE;
        aperture->lds_limit = aperture->lds_base + 4 * GIB - 1;
        aperture->scratch_base = PRIVATE_APERTURE;
        aperture->scratch_limit = aperture->scratch_base + 4 * GIB - 1;
    }
    call->num_of_nodes = card_count;
    return 0;
}

static int read_clocks(struct kfd_ioctl_get_clock_counters_args *call) {
    call->system_clock_freq = 1000000000;
    call->system_clock_counter = nanoseconds();
    call->cpu_clock_counter = call->gpu_clock_counter = call->system_clock_counter;
    return 0;
}

static int describe_tiles(struct kfd_ioctl_get_tile_config_args *call) {
    /* GCN 3's address library asserts that entry 8 is the linear, aligned mode. */
    static const uint32_t tiles[32] = {[8] = 4}, macro_tiles[16];
    memcpy((void *)call->tile_config_ptr, tiles, sizeof tiles);
    memcpy((void *)call->macro_tile_config_ptr, macro_tiles, sizeof macro_tiles);
    call->num_tile_configs = sizeof tiles / sizeof *tiles;
    call->num_macro_tile_configs = sizeof macro_tiles / sizeof *macro_tiles;
    return 0;
}

static int report_free_memory(struct kfd_ioctl_get_available_memory_args *call) {
    const struct card *card = card_with_id(call->gpu_id);
    if (!card)
        return EINVAL;
    call->available = card->memory_gib * GIB;
    return 0;
}

/* By number alone: some structures have grown between releases, and the size is part of the request. */
static int answer_kfd(unsigned number, void *data) {
    union {
        struct kfd_ioctl_get_version_args version;
        struct kfd_ioctl_create_queue_args queue;
        struct kfd_ioctl_map_memory_to_gpu_args mapping;
        struct kfd_ioctl_set_xnack_mode_args xnack;
    } *call = data;

    switch (number) {
    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE): return create_queue(card_with_id(call->queue.gpu_id), data);
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE): return destroy_queue(data);
    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT): return create_event(data);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS): return wait_for_events(data);
    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU): return allocate_memory(data);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU): return map_memory(data);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU): return free_memory(data);
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW): return list_apertures(data);
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS): return read_clocks(data);
    case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG): return describe_tiles(data);
    case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY): return report_free_memory(data);
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
        call->version = (struct kfd_ioctl_get_version_args){.major_version = 1, .minor_version = 14};
        return 0;
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
        call->mapping.n_success = call->mapping.n_devices;
        return 0;
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
        if (call->xnack.xnack_enabled > 0)
            return EPERM;
        call->xnack.xnack_enabled = 0;
        return 0;
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
    case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
    case 0x25: /* AMDKFD_IOC_RUNTIME_ENABLE, which Linux 6.1's header lacks. */
        return 0;
    default:
        return EINVAL;
    }
}

/* All nodes have the same device number, so only the name tells which card a descriptor is for. */
static const struct card *card_behind(int descriptor) {
    char link[32], opened[64] = "", node[64];
    pthread_once(&cards_read, read_cards);
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, opened, sizeof opened - 1) < 0)
        return NULL;
    for (size_t index = 0; index < card_count; index++) {
        snprintf(node, sizeof node, "/dev/dri/renderD%u", cards[index].render_minor);
        if (!strcmp(node, opened))
            return &cards[index];
    }
    return NULL;
}

static int describe_card(const struct card *card, struct drm_amdgpu_info *call) {
    union { uint32_t flag; struct drm_amdgpu_info_device device; } answer;
    memset(&answer, 0, sizeof answer);
    if (call->query == AMDGPU_INFO_ACCEL_WORKING)
        answer.flag = 1;
    if (call->query == AMDGPU_INFO_DEV_INFO) {
        answer.device.device_id = card->device_id;
        answer.device.pci_rev = card->revision;
        answer.device.family = card->family;
        answer.device.gpu_counter_freq = 100000;
    }
    memset((void *)call->return_pointer, 0, call->return_size);
    size_t size = call->return_size < sizeof answer ? call->return_size : sizeof answer;
    memcpy((void *)call->return_pointer, &answer, size);
    return 0;
}

static void give_text(const char *text, char *buffer, __kernel_size_t *size) {
    if (buffer)
        strncpy(buffer, text, *size);
    *size = strlen(text);
}

static int answer_drm(const struct card *card, unsigned number, void *data) {
    struct drm_version *version = data;
    if (!card)
        return ENODEV;
    switch (number) {
    case _IOC_NR(DRM_IOCTL_AMDGPU_INFO):
        return describe_card(card, data);
    case _IOC_NR(DRM_IOCTL_GET_CLIENT):
        ((struct drm_client *)data)->auth = 0;
        return 0;
    case _IOC_NR(DRM_IOCTL_VERSION):
        version->version_major = 3;
        version->version_minor = 57;
        version->version_patchlevel = 0;
        give_text("amdgpu", version->name, &version->name_len);
        give_text("0", version->date, &version->date_len);
        give_text("simulated", version->desc, &version->desc_len);
        return 0;
    default:
        return EINVAL;
    }
}

EXPORTED int ioctl(int descriptor, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *data = va_arg(arguments, void *);
    va_end(arguments);

    unsigned type = _IOC_TYPE(request), number = _IOC_NR(request);
    struct stat node;
    bool for_a_gpu = type == AMDKFD_IOCTL_BASE || type == DRM_IOCTL_BASE;
    if (!for_a_gpu || fstat(descriptor, &node) || node.st_rdev != makedev(1, 5))
        return syscall(SYS_ioctl, descriptor, request, data);
    pthread_once(&cards_read, read_cards);
    int error = type == DRM_IOCTL_BASE ? answer_drm(card_behind(descriptor), number, data) : answer_kfd(number, data);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* libdrm tells cards apart by this name, which it would derive from the device number that they all share. */
EXPORTED char *drmGetPrimaryDeviceNameFromFd(int descriptor) {
    const struct card *card = card_behind(descriptor);
    char *name;
    return card && asprintf(&name, "/dev/dri/card%td", card - cards) > 0 ? name : NULL;
}
