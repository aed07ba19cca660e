// The sentences that go through the network together, and the tables of integers that describe them to the device.
#ifndef CLSEQ_PARSER_SLICE_H
#define CLSEQ_PARSER_SLICE_H

#include "parser/corpus.h"
#include "parser/model.h"

// A sentence takes a row for each word and one for the root, and is padded to the longest of its slice.
typedef struct {
    int batch, rows;
} SliceCapacity;

typedef struct {
    const ParserExample *examples;
    int batch, longest;
    // All zeros draws nothing.
    Dropout dropout;
    float word_dropout;
} Slice;

// As many of the first examples as fit, which one always must.
Slice slice_take(const ParserExample *examples, int count, SliceCapacity capacity);
// Halves the rows until what `allocate` takes from a pool fits in the device's memory. `allocate` is called last with
// the result and `pool` itself.
MUST_CHECK Status slice_plan(Pool *pool, SliceCapacity wanted, int longest,
                             void (*allocate)(void *context, Pool *pool, SliceCapacity capacity), void *context);

static inline int slice_word_rows(const Slice *slice) {
    return (slice->longest + 1) * slice->batch;
}

static inline int slice_move_rows(const Slice *slice) {
    return 2 * slice->longest * slice->batch;
}

typedef enum {
    SITE_ENCODER = FEATURES, // each feature is a site too
    SITE_BUFFER,
    SITE_STACK,
    SITE_ACTIONS,
    SITE_HISTORY,
    SITE_HIDDEN,
    SITE_WORDS,
    SITE_SPELLING,
} DropoutSite;

Dropout slice_dropout(const Slice *slice, int site);

// Room for a slice's tables, which are uploaded as one. All zeros is empty.
typedef struct {
    Tensor device;
    int32_t *host;
    int used;
    int32_t *tally; // for embedding_group_rows
} Tables;

// Takes the host's memory, once `device` is allocated.
MUST_CHECK Status tables_prepare(Tables *tables, const ParserModel *model);
// Adds a table of zeros, for the caller to fill.
int32_t *tables_add(Tables *tables, int rows, int columns, Tensor *table);
// Adds what the backward pass needs of a list whose tokens are filled in: at most 2 * rows + 1 integers.
void tables_group(Tables *tables, TokenList *list);
// The next table is then the first again.
void tables_upload(Tables *tables, Ops *ops);
void tables_free(Tables *tables);

#endif
