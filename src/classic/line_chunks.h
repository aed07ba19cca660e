// Cuts lines into the rows that the operations on n-grams take, and uploads them in batches.
#ifndef CLSEQ_CLASSIC_LINE_CHUNKS_H
#define CLSEQ_CLASSIC_LINE_CHUNKS_H

#include "io/tokenizer/id_list.h"
#include "ops/ops.h"

enum { LONGEST_GRAM = 8 };

// Gets an uploaded batch, and for each of its rows the tag of the line that it comes from.
typedef Status (*ChunkConsumer)(void *context, Grams grams, const int32_t *tags);

typedef struct {
    ChunkConsumer consume;
    void *context;
    Ops *ops;
    Grams grams; // the whole buffer
    int32_t *staged, *tags;
    int count;    // of rows staged
    IdList codes; // of the line in hand
} LineChunks;

// A batch has at most `rows`. Release the chunks even if this fails.
MUST_CHECK Status line_chunks_create(Pool *pool, int rows, int order, ChunkConsumer consume, void *context,
                                     LineChunks *chunks);
// The line is taken in NFC and lower case, with one space before, between and after its words. Saved models depend on
// that. A full batch is consumed at once.
MUST_CHECK Status line_chunks_add(LineChunks *chunks, const char *line, int32_t tag);
MUST_CHECK Status line_chunks_flush(LineChunks *chunks);
void line_chunks_release(LineChunks *chunks);

#endif
