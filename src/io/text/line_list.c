#include "io/text/line_list.h"

#include "base/memory.h"

#include <string.h>

Status line_list_add(LineList *list, const char *text, size_t size) {
    TRY(RESERVE(list->starts, list->starts_capacity, list->count + 1));
    TRY(RESERVE(list->text, list->text_capacity, list->text_size + size + 1));
    list->starts[list->count++] = list->text_size;
    memcpy(list->text + list->text_size, text, size);
    list->text_size += size;
    list->text[list->text_size++] = '\0';
    return OK;
}

void line_list_clear(LineList *list) {
    list->count = list->text_size = 0;
}

void line_list_free(LineList *list) {
    free(list->starts);
    free(list->text);
    *list = (LineList){0};
}
