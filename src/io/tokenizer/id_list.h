// A growing array of token ids.
#ifndef CLSEQ_IO_TOKENIZER_ID_LIST_H
#define CLSEQ_IO_TOKENIZER_ID_LIST_H

#include "base/memory.h"

#include <stdint.h>

// All zeros is an empty list. The owner frees `ids`.
typedef struct {
    int32_t *ids;
    size_t count, capacity;
} IdList;

MUST_CHECK static inline Status id_list_add(IdList *list, int32_t id) {
    if (list->count == list->capacity)
        TRY(RESERVE(list->ids, list->capacity, list->count + 1));
    list->ids[list->count++] = id;
    return OK;
}

#endif
