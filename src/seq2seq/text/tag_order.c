#include "seq2seq/text/tag_order.h"

#include "base/memory.h"
#include "io/text/string_table.h"

#include <string.h>

enum {
    MOST_TAGS = 32,        // of a line; later ones are not compared
    MOST_PAIRS = 1 << 14,  // a column that gives more is free text
    EITHER_WAY_ONE_IN = 5, // if more of the pairs come both ways, order has a meaning or none
};

typedef struct {
    size_t count;
    Bytes texts[MOST_TAGS];
    uint32_t hashes[MOST_TAGS];
} Tags;

static Tags tags_of(const char *line) {
    Tags tags = {0};
    for (const char *tab = strchr(line, '\t'); tab && tags.count < MOST_TAGS; tab = strchr(tab + 1, '\t')) {
        size_t size = strcspn(tab + 1, "\t");
        tags.texts[tags.count] = (Bytes){tab + 1, size};
        tags.hashes[tags.count++] = word_hash(tab + 1, size);
    }
    return tags;
}

static int compare_pairs(const void *left, const void *right) {
    const TagPair *a = left, *b = right;
    if (a->earlier != b->earlier)
        return a->earlier > b->earlier ? 1 : -1;
    return (a->later > b->later) - (a->later < b->later);
}

static bool has_pair(const Habits *habits, uint32_t earlier, uint32_t later) {
    return bsearch(&(TagPair){earlier, later}, habits->tag_pairs, habits->tag_pair_count, sizeof(TagPair),
                   compare_pairs) != NULL;
}

static Status add_pair(StringTable *pairs, TagPair pair) {
    size_t index;
    return string_table_intern(pairs, (const char *)&pair, sizeof pair, &index);
}

static Status gather_pairs(const Habits *habits, const LineList *sources, StringTable *pairs) {
    for (size_t i = 0; i < habits->tag_pair_count; i++)
        TRY(add_pair(pairs, habits->tag_pairs[i]));
    for (size_t line = 0; line < sources->count && pairs->strings.count <= MOST_PAIRS; line++) {
        Tags tags = tags_of(line_list_at(sources, line));
        for (size_t later = 1; later < tags.count; later++)
            for (size_t earlier = 0; earlier < later; earlier++)
                TRY(add_pair(pairs, (TagPair){tags.hashes[earlier], tags.hashes[later]}));
    }
    return OK;
}

static Status keep_pairs(Habits *habits, const LineList *pairs) {
    free(habits->tag_pairs);
    habits->tag_pair_count = 0;
    TRY(ALLOCATE(habits->tag_pairs, pairs->count));
    for (size_t i = 0; i < pairs->count; i++)
        memcpy(&habits->tag_pairs[habits->tag_pair_count++], line_list_at(pairs, i), sizeof(TagPair));
    qsort(habits->tag_pairs, pairs->count, sizeof(TagPair), compare_pairs);
    size_t either_way = 0;
    for (size_t i = 0; i < pairs->count; i++)
        either_way += has_pair(habits, habits->tag_pairs[i].later, habits->tag_pairs[i].earlier);
    if (pairs->count > MOST_PAIRS || EITHER_WAY_ONE_IN * either_way > pairs->count)
        habits->tag_pair_count = 0;
    return OK;
}

Status tag_order_learn(Habits *habits, const LineList *sources) {
    StringTable pairs = {0};
    Status status = gather_pairs(habits, sources, &pairs);
    if (!status && pairs.strings.count)
        status = keep_pairs(habits, &pairs.strings);
    string_table_free(&pairs);
    return status;
}

bool tag_order_is_broken(const Habits *habits, const char *tags, Bytes *first, Bytes *second) {
    if (!habits->tag_pair_count)
        return false;
    Tags given = tags_of(tags);
    for (size_t later = 1; later < given.count; later++)
        for (size_t earlier = 0; earlier < later; earlier++) {
            uint32_t a = given.hashes[earlier], b = given.hashes[later];
            if (has_pair(habits, b, a) && !has_pair(habits, a, b)) {
                *first = given.texts[earlier];
                *second = given.texts[later];
                return true;
            }
        }
    return false;
}
