#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

Status reserve_array(void *pointer_address, size_t *capacity, size_t count, size_t element_size) {
    if (count <= *capacity)
        return OK;
    if (count > SIZE_MAX / 2 / element_size)
        return fail_memory();
    size_t grown = count + count / 2;
    void *elements;
    memcpy(&elements, pointer_address, sizeof elements);
    void *moved = realloc(elements, grown * element_size);
    if (!moved)
        return fail_memory();
    memcpy(pointer_address, &moved, sizeof moved);
    *capacity = grown;
    return OK;
}

void memory_trim(void) {
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}
