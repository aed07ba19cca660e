// An n-gram model of rows of numbers, with interpolated and modified Kneser-Ney smoothing.
#ifndef CLSEQ_SEQ2SEQ_NGRAMS_KNESER_NEY_H
#define CLSEQ_SEQ2SEQ_NGRAMS_KNESER_NEY_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

enum {
    NGRAM_ORDER = 8,  // model files rely on it
    ROW_BOUNDARY = 0, // the number before and after each row
};

typedef struct Ngram Ngram;
typedef struct NgramSlot NgramSlot;

// All zeros is empty.
typedef struct {
    Ngram *ngrams;    // [count], the empty one first
    NgramSlot *slots; // [slot_count], a power of two: a hash table of the others
    size_t count, capacity, slot_count;
} KneserNey;

// Some numbers of a row.
typedef struct {
    uint32_t context; // the longest n-gram that they end in
    float logprob;
} NgramWalk;

// `numbers` begins with ROW_BOUNDARY. Free the model even if this fails.
MUST_CHECK Status kneser_ney_learn(KneserNey *model, const int32_t *numbers, size_t count);
void kneser_ney_free(KneserNey *model);

NgramWalk kneser_ney_start(const KneserNey *model);
// A number that no row had gives a `logprob` of -infinity.
NgramWalk kneser_ney_step(const KneserNey *model, NgramWalk walk, int32_t number);

#endif
