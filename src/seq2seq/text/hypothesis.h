// What a search finds, and what text is made from.
#ifndef CLSEQ_SEQ2SEQ_TEXT_HYPOTHESIS_H
#define CLSEQ_SEQ2SEQ_TEXT_HYPOTHESIS_H

#include "seq2seq/text/sentence.h"

#include <stdbool.h>

// The source token that got the most attention while a target token was chosen.
typedef struct {
    int token;
    float weight;
} Peak;

typedef struct {
    Sentence target; // of length 0 where the search found fewer hypotheses than the beam holds
    float logprob;
    float penalty;     // from letter n-grams
    double score;      // (logprob - penalty) / length ^ length_penalty
    const Peak *peaks; // for each target token, or NULL
    bool points;       // there are peaks, and they are a copy head's
} Hypothesis;

#endif
