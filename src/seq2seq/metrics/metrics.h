// Scores of a corpus of translations against references, each in percent.
#ifndef CLSEQ_SEQ2SEQ_METRICS_METRICS_H
#define CLSEQ_SEQ2SEQ_METRICS_METRICS_H

#include "base/status.h"

// How BLEU splits a line into tokens. All three split at Unicode white space and keep case.
typedef enum {
    BLEU_TOKENIZE_13A,  // also splits off ASCII punctuation, as the WMT evaluations do
    BLEU_TOKENIZE_CHAR, // each character is a token, for scripts without spaces
    BLEU_TOKENIZE_NONE,
} BleuTokenize;

// Lines are UTF-8 without line feeds, and are scored as given: nothing is normalised.
typedef struct {
    size_t count;                  // sentences
    size_t references_each;        // at least 1
    const char *const *hypotheses; // [count]
    const char *const *references; // [count, references_each]; NULL fills the row of a sentence that has fewer
} MetricInput;

typedef struct {
    double bleu;  // 4-grams, exponential smoothing: sacreBLEU's default
    double chrf;  // character 6-grams, beta 2: sacreBLEU's default
    double exact; // sentences that equal one of their references, spacing aside
    // The fewest tokens to insert, delete or replace, over the tokens of the references that need the fewest. Tokens
    // lie between spaces, or with BLEU_TOKENIZE_CHAR are characters. It can pass 100.
    double token_error_rate;
} Metrics;

// No sentences score 0. Fails on a sentence without a reference.
MUST_CHECK Status metrics_compute(MetricInput input, BleuTokenize tokenize, Metrics *metrics);

#endif
