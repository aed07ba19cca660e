// Numbers distinct strings in the order they arrive, and keeps a value for each.
#ifndef CLSEQ_IO_TEXT_STRING_TABLE_H
#define CLSEQ_IO_TEXT_STRING_TABLE_H

#include "io/text/line_list.h"

#include <stdbool.h>
#include <stdint.h>

// All zeros is an empty table.
typedef struct {
    LineList strings;
    uint64_t *values; // [strings.count], 0 at first
    uint32_t *slots;  // [slot_count], a power of two: an index plus 1, or 0 if free
    size_t values_capacity, slot_count;
} StringTable;

bool string_table_find(const StringTable *table, const char *text, size_t size, size_t *index);
// Finds the string, or adds it.
MUST_CHECK Status string_table_intern(StringTable *table, const char *text, size_t size, size_t *index);
// Adds `amount` to the value of the string.
MUST_CHECK Status string_table_count(StringTable *table, const char *text, size_t size, uint64_t amount);
// The indices by falling value, with ties in an order that depends on the strings alone. The caller frees them.
MUST_CHECK Status string_table_rank(const StringTable *table, size_t **order);
void string_table_free(StringTable *table);

#endif
