// A growing run of bytes.
#ifndef CLSEQ_IO_TEXT_TEXT_BUFFER_H
#define CLSEQ_IO_TEXT_TEXT_BUFFER_H

#include "base/memory.h"

#include <string.h>

// All zeros is an empty buffer. The owner frees `text`.
typedef struct {
    char *text;
    size_t size, capacity;
} TextBuffer;

// Leaves a NUL after the end, even when it adds nothing.
MUST_CHECK static inline Status text_buffer_add(TextBuffer *buffer, const char *text, size_t size) {
    TRY(RESERVE(buffer->text, buffer->capacity, buffer->size + size + 1));
    memcpy(buffer->text + buffer->size, text, size);
    buffer->size += size;
    buffer->text[buffer->size] = '\0';
    return OK;
}

MUST_CHECK static inline Status text_buffer_set(TextBuffer *buffer, const char *text, size_t size) {
    buffer->size = 0;
    return text_buffer_add(buffer, text, size);
}

static inline void text_buffer_drop_front(TextBuffer *buffer, size_t size) {
    if (size) {
        buffer->size -= size;
        memmove(buffer->text, buffer->text + size, buffer->size);
        buffer->text[buffer->size] = '\0';
    }
}

#endif
