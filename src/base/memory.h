// Allocation with checked sizes, and integer helpers.
#ifndef CLSEQ_BASE_MEMORY_H
#define CLSEQ_BASE_MEMORY_H

#include "base/status.h"

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// TRY(ALLOCATE(pointer, count)) points `pointer` at `count` zeroed elements.
#define ALLOCATE(pointer, count)                                                                                       \
    (((pointer) = calloc(at_least_one((size_t)(count)), sizeof *(pointer))) ? OK : fail_memory())

// TRY(RESERVE(pointer, capacity, count)) grows an array to hold `count` elements. `capacity` is a size_t.
#define RESERVE(pointer, capacity, count) reserve_array(&(pointer), &(capacity), (size_t)(count), sizeof *(pointer))
MUST_CHECK Status reserve_array(void *pointer_address, size_t *capacity, size_t count, size_t element_size);

// Gives freed memory back to the system, after work that took much of it in small pieces.
void memory_trim(void);

static inline size_t at_least_one(size_t count) {
    return count ? count : 1;
}

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static inline int divide_up(int value, int divisor) {
    return value / divisor + (value % divisor != 0);
}

static inline int round_up(int value, int multiple) {
    return divide_up(value, multiple) * multiple;
}

#endif
