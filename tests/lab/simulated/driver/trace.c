/* Writes to HOME/trace which code is loaded and which kernels are dispatched.
 *
 * The ioctls tell neither targets nor names, so this listens in on two functions of the runtime. */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

/* From hsa_executable_symbol_info_t. */
enum { SYMBOL_NAME_LENGTH = 1, SYMBOL_NAME = 2, SYMBOL_KERNEL_OBJECT = 22 };

struct kernel {
    uint64_t descriptor;
    struct kernel *older;
    char name[];
};

/* Newest first, since the address of an unloaded kernel can be used again. */
static struct kernel *_Atomic kernels;

static void trace(const char *event, unsigned value, const char *name) {
    char *line;
    int length = asprintf(&line, "%s %u %s\n", event, value, name);
    if (length < 0)
        return;
    /* In one write, so that the lines of several queues do not mix. */
    int file = open(HOME "/trace", O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0 && write(file, line, length) != length)
        perror(HOME "/trace");
    close(file);
    free(line);
}

void trace_dispatch(const struct card *card, const char *kernel) { trace("dispatch", card->gpu_id, kernel); }

const char *kernel_name(uint64_t descriptor) {
    for (const struct kernel *each = kernels; each; each = each->older)
        if (each->descriptor == descriptor)
            return each->name;
    /* The HSA runtime's own copies and fills are bare machine code. */
    return "(unnamed)";
}

void *runtime_function(const char *name) {
    /* RTLD_NEXT does not find a library that was loaded with dlopen. */
    return dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
}

/* HIP hands every code object to this function. */
EXPORTED int hsa_code_object_reader_create_from_memory(const Elf64_Ehdr *object, size_t size, void *reader) {
    int (*create)(const void *, size_t, void *) = runtime_function(__func__);
    trace("code-object", object->e_flags & 0xff, "-");
    return create(object, size, reader);
}

/* No kernel can be dispatched before its address has been asked of this one. */
EXPORTED int hsa_executable_symbol_get_info(uint64_t symbol, int attribute, void *value) {
    /* Looked up once: loading rocBLAS asks about symbols very many times. */
    static int (*_Atomic ask)(uint64_t, int, void *);
    if (!ask)
        ask = runtime_function(__func__);
    int status = ask(symbol, attribute, value);
    uint32_t length;
    if (status || attribute != SYMBOL_KERNEL_OBJECT || ask(symbol, SYMBOL_NAME_LENGTH, &length))
        return status;
    struct kernel *new = calloc(1, sizeof *new + length + 1);
    if (!new)
        return status;
    new->descriptor = *(uint64_t *)value;
    ask(symbol, SYMBOL_NAME, new->name);
    char *suffix = strrchr(new->name, '.');
    if (suffix && !strcmp(suffix, ".kd"))
        *suffix = '\0';
    new->older = kernels;
    while (!atomic_compare_exchange_weak(&kernels, &new->older, new))
        continue;
    return status;
}
