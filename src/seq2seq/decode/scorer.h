// The log-probability that a model or an ensemble gives to translations.
#ifndef CLSEQ_SEQ2SEQ_DECODE_SCORER_H
#define CLSEQ_SEQ2SEQ_DECODE_SCORER_H

#include "seq2seq/decode/ensemble.h"
#include "seq2seq/text/sentence_list.h"

// All zeros is empty.
typedef struct {
    SentenceList source, target;
    double *logprobs; // of each target, EOS included
} Scores;

// The lines are clean, and equal in number. Free the scores even if this fails.
MUST_CHECK Status scores_compute(const Ensemble *ensemble, const Tokenizer *tokenizer, const LineList *sources,
                                 const LineList *targets, Scores *scores);
void scores_free(Scores *scores);

#endif
