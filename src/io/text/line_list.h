// Lines in memory, packed into one block.
#ifndef CLSEQ_IO_TEXT_LINE_LIST_H
#define CLSEQ_IO_TEXT_LINE_LIST_H

#include "base/status.h"

// All zeros is an empty list.
typedef struct {
    size_t count;
    size_t *starts; // [count] offsets into `text`
    char *text;     // every line, each with its NUL
    size_t text_size, text_capacity, starts_capacity;
} LineList;

// Copies `size` bytes, which must not lie in the list. Pointers from line_list_at do not survive this.
MUST_CHECK Status line_list_add(LineList *list, const char *text, size_t size);
// Empties the list and keeps its memory.
void line_list_clear(LineList *list);
void line_list_free(LineList *list);

static inline const char *line_list_at(const LineList *list, size_t index) {
    return list->text + list->starts[index];
}

// In bytes, without the NUL.
static inline size_t line_list_size_at(const LineList *list, size_t index) {
    return (index + 1 < list->count ? list->starts[index + 1] : list->text_size) - list->starts[index] - 1;
}

#endif
