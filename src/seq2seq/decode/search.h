// Batched beam search and sampling. The beam stays on the device, and finished sentences leave the batch.
#ifndef CLSEQ_SEQ2SEQ_DECODE_SEARCH_H
#define CLSEQ_SEQ2SEQ_DECODE_SEARCH_H

#include "seq2seq/decode/ensemble.h"
#include "seq2seq/text/hypothesis.h"

// The worst case. A batch fits if its count times its longest source is within `source_rows`.
typedef struct {
    int sentences, beam;
    int source_length, source_rows;
    int target_length; // the highest limit
    bool blocks;       // repeats may be blocked
} SearchCapacity;

typedef struct {
    const Sentence *sources;
    const int *limits;    // on each translation's length, EOS included
    const uint32_t *keys; // each sentence's samples depend on its key, and not on the batch. NULL for a beam search
    int count;
    float temperature;    // of sampling
    float length_penalty; // see Hypothesis.score
    int no_repeat;        // unless 0, no run of this many tokens comes twice
    bool attends;         // asks for Hypothesis.peaks, which needs a member with attention
} SearchBatch;

double hypothesis_score(double logprob, int length, double length_penalty);
// Adds to `count` hypotheses of falling score, after its equals.
void hypothesis_insert(Hypothesis *ranked, int count, Hypothesis hypothesis);

typedef struct Search Search;

// The memory that search_create would take, as a measuring pool.
Pool search_measure(const Ensemble *ensemble, SearchCapacity capacity);
MUST_CHECK Status search_create(const Ensemble *ensemble, SearchCapacity capacity, Search **search);
void search_free(Search *search);

// `*found` gets [count, beam] hypotheses, each sentence's in order of falling score. They are valid until the next
// call.
MUST_CHECK Status search_run(Search *search, SearchBatch batch, const Hypothesis **found);

#endif
