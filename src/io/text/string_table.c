#include "io/text/string_table.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 256 };

// The slot that holds the string, or the free one where it belongs.
static uint32_t *slot_for(const StringTable *table, const char *text, size_t size) {
    for (size_t at = hash_bytes(0, text, size);; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        if (!*slot || (line_list_size_at(&table->strings, *slot - 1) == size &&
                       !memcmp(line_list_at(&table->strings, *slot - 1), text, size)))
            return slot;
    }
}

static Status grow(StringTable *table) {
    size_t count = table->slot_count ? 2 * table->slot_count : FIRST_SLOT_COUNT;
    uint32_t *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return fail_memory();
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < table->strings.count; i++)
        *slot_for(table, line_list_at(&table->strings, i), line_list_size_at(&table->strings, i)) = (uint32_t)i + 1;
    return OK;
}

bool string_table_find(const StringTable *table, const char *text, size_t size, size_t *index) {
    size_t slot = table->slots ? *slot_for(table, text, size) : 0;
    *index = slot - 1;
    return slot != 0;
}

Status string_table_intern(StringTable *table, const char *text, size_t size, size_t *index) {
    size_t count = table->strings.count;
    if (2 * count >= table->slot_count)
        TRY(grow(table));
    uint32_t *slot = slot_for(table, text, size);
    if (!*slot) {
        TRY(RESERVE(table->values, table->values_capacity, count + 1));
        TRY(line_list_add(&table->strings, text, size));
        table->values[count] = 0;
        *slot = (uint32_t)count + 1;
    }
    *index = *slot - 1;
    return OK;
}

Status string_table_count(StringTable *table, const char *text, size_t size, uint64_t amount) {
    size_t index;
    TRY(string_table_intern(table, text, size, &index));
    table->values[index] += amount;
    return OK;
}

typedef struct {
    uint64_t value, hash; // alphabetical ties would make a cut through them favour one script
    size_t index;
} Ranked;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

Status string_table_rank(const StringTable *table, size_t **order) {
    const LineList *strings = &table->strings;
    Ranked *ranked;
    TRY(ALLOCATE(ranked, strings->count));
    for (size_t i = 0; i < strings->count; i++)
        ranked[i] =
            (Ranked){table->values[i], hash_bytes(1, line_list_at(strings, i), line_list_size_at(strings, i)), i};
    qsort(ranked, strings->count, sizeof *ranked, compare_ranked);
    *order = calloc(at_least_one(strings->count), sizeof **order);
    for (size_t i = 0; *order && i < strings->count; i++)
        (*order)[i] = ranked[i].index;
    free(ranked);
    return *order ? OK : fail_memory();
}

void string_table_free(StringTable *table) {
    line_list_free(&table->strings);
    free(table->values);
    free(table->slots);
    *table = (StringTable){0};
}
