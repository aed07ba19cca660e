// The few validation pairs that a run's report shows, with the attention over one of them.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_SAMPLES_H
#define CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_SAMPLES_H

#include "report/page.h"
#include "seq2seq/decode/attention_map.h"
#include "seq2seq/decode/translation.h"
#include "seq2seq/training/corpus.h"

enum { MOST_SAMPLES = 8 };

// All zeros is closed.
typedef struct {
    size_t count, lines[MOST_SAMPLES]; // in the validation set
    ParallelText text;                 // of those lines
    size_t mapped;                     // the sample whose attention is shown
    AttentionMapper mapper;            // closed for a model without attention
} Samples;

// Picks pairs from all over the validation set, and allocates device memory. Close the samples even if this fails.
MUST_CHECK Status samples_open(const Model *model, const Corpus *corpus, Samples *samples);
void samples_close(Samples *samples);

// There is a translation for each sample, made with the weights as they are now.
MUST_CHECK Status samples_show(Samples *samples, const Translation *const *translations, Showcase *showcase);

#endif
