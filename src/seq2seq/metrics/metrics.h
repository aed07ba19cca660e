// Scores of a corpus of translations against references, each in percent.
#ifndef CLSEQ_SEQ2SEQ_METRICS_METRICS_H
#define CLSEQ_SEQ2SEQ_METRICS_METRICS_H

#include "base/status.h"

// How BLEU splits a line into tokens. All split at Unicode white space and keep case.
typedef enum {
    BLEU_TOKENIZE_13A,  // also splits off ASCII punctuation, as the WMT evaluations do
    BLEU_TOKENIZE_CHAR, // each character is a token, for scripts without spaces
    BLEU_TOKENIZE_NONE,
    BLEU_TOKENIZE_ZH,   // each Chinese character is a token, and ASCII punctuation is split off
    BLEU_TOKENIZE_INTL, // splits off the punctuation and symbols of every script
} BleuTokenize;
// Indexed by BleuTokenize, and ended by NULL.
extern const char *const BLEU_TOKENIZE_NAMES[];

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
    // lie between spaces, but are BLEU's own with BLEU_TOKENIZE_CHAR and BLEU_TOKENIZE_ZH. It can pass 100.
    double token_error_rate;
} Metrics;

// No sentences score 0. Fails on a sentence without a reference.
MUST_CHECK Status metrics_compute(MetricInput input, BleuTokenize tokenize, Metrics *metrics);

// The same a sentence at a time, in the memory of the longest.
typedef struct MetricTally MetricTally;

MUST_CHECK Status metric_tally_create(BleuTokenize tokenize, MetricTally **tally);
// Saves most of the time, and leaves the other scores at 0.
void metric_tally_keep_to_exact(MetricTally *tally);
// Any but one of the references may be NULL.
MUST_CHECK Status metric_tally_add(MetricTally *tally, const char *hypothesis, const char *const *references,
                                   size_t count);
// Sentences whose hypothesis and references are all blank.
void metric_tally_add_blank(MetricTally *tally, size_t sentences);
size_t metric_tally_sentences(const MetricTally *tally);
Metrics metric_tally_result(const MetricTally *tally);
void metric_tally_free(MetricTally *tally);

#endif
