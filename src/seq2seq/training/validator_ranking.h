// Picks from each validation source's translations as letter n-grams of any weight would, after one search.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_RANKING_H
#define CLSEQ_SEQ2SEQ_TRAINING_VALIDATOR_RANKING_H

#include "seq2seq/decode/options.h"
#include "seq2seq/ngrams/letter_ngrams.h"
#include "seq2seq/text/translation.h"

typedef struct {
    size_t lines, ranks;
    double length_penalty;
    float *doubts;      // [lines, ranks]
    StringTable scored; // a line's number and a target, with the bits of their log-probability: most come again
} Ranking;

// Close it even if this fails.
MUST_CHECK Status ranking_open(size_t lines, const TranslateOptions *options, Ranking *ranking);
void ranking_close(Ranking *ranking);

// `translations` is [lines, ranks]. The n-grams and the sources are the same each time.
MUST_CHECK Status ranking_doubt(Ranking *ranking, const LetterNgrams *ngrams, const Translation *translations);
// `texts` is [lines], and borrows from the translations.
void ranking_pick(const Ranking *ranking, const Translation *translations, double ngram_weight, const char **texts);

#endif
