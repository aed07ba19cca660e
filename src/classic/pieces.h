// Cuts lines into the rows that the operations on n-grams take, and uploads them in batches.
#ifndef CLSEQ_CLASSIC_PIECES_H
#define CLSEQ_CLASSIC_PIECES_H

#include "io/id_list.h"
#include "ops/ops.h"

enum { LONGEST_GRAM = 8 };

// Gets an uploaded batch, and for each of its rows the tag of the line that it comes from.
typedef Status (*PieceConsumer)(void *context, Grams grams, const int32_t *tags);

typedef struct {
    PieceConsumer consume;
    void *context;
    Ops *ops;
    Grams grams; // the whole buffer
    int32_t *staged, *tags;
    int count;    // of rows staged
    IdList codes; // of the line in hand
} Pieces;

// A batch has at most `rows`. Release the pieces even if this fails.
MUST_CHECK Status pieces_create(Pool *pool, int rows, int order, PieceConsumer consume, void *context, Pieces *pieces);
// The line is taken in NFC and lower case, with one space before, between and after its words. Saved models depend on
// that. A full batch is consumed at once.
MUST_CHECK Status pieces_add(Pieces *pieces, const char *line, int32_t tag);
MUST_CHECK Status pieces_flush(Pieces *pieces);
void pieces_release(Pieces *pieces);

#endif
