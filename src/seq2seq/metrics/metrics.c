// BLEU (Papineni et al. 2002) and chrF (Popovic 2015), with sacreBLEU's choices where the papers leave one open.
#include "seq2seq/metrics/metrics.h"

#include "base/memory.h"
#include "base/random.h"
#include "seq2seq/metrics/units.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { BLEU_ORDERS = 4, CHRF_ORDERS = 6, CHRF_BETA = 2 };

// A distinct n-gram of the hypothesis. A free slot has no bytes.
typedef struct {
    const char *bytes;
    size_t size;
    size_t in_hypothesis, matched;
    size_t reference, in_reference; // the last reference that held it, and how often
} Ngram;

// One sentence, in memory that the next one reuses.
typedef struct {
    Units hypothesis, *references;
    size_t reference_count;
    Ngram *table; // open addressing; at most half full
    size_t slots, table_capacity;
    size_t *edits; // a row of the table of edit distances
    size_t edits_capacity;
} Workspace;

typedef struct {
    size_t matched[BLEU_ORDERS], hypothesis[BLEU_ORDERS];
    size_t reference_length;
} BleuCounts;

typedef struct {
    size_t matched[CHRF_ORDERS], hypothesis[CHRF_ORDERS], reference[CHRF_ORDERS];
} ChrfCounts;

typedef struct {
    size_t edits, reference;
} EditCounts;

static size_t count_ngrams(const Units *units, size_t order) {
    return units->count < order ? 0 : units->count - order + 1;
}

static Ngram ngram_at(const Units *units, size_t first, size_t order) {
    size_t start = units->starts[first];
    return (Ngram){.bytes = units->bytes + start, .size = units->starts[first + order] - start};
}

// The slot that holds the n-gram, or the free one where it belongs.
static Ngram *find_slot(const Workspace *work, Ngram key) {
    for (size_t at = hash_bytes(0, key.bytes, key.size);; at++) {
        Ngram *slot = &work->table[at & (work->slots - 1)];
        if (!slot->bytes || (slot->size == key.size && memcmp(slot->bytes, key.bytes, key.size) == 0))
            return slot;
    }
}

static void index_hypothesis(Workspace *work, size_t order) {
    memset(work->table, 0, work->slots * sizeof *work->table);
    for (size_t i = 0; i < count_ngrams(&work->hypothesis, order); i++) {
        Ngram key = ngram_at(&work->hypothesis, i, order);
        Ngram *slot = find_slot(work, key);
        if (!slot->bytes)
            *slot = key;
        slot->in_hypothesis++;
    }
}

// Counts each n-gram of the hypothesis at most as often as one of these references holds it.
static size_t count_matches(Workspace *work, const Units *references, size_t reference_count, size_t order) {
    index_hypothesis(work, order);
    size_t matches = 0;
    for (size_t r = 0; r < reference_count; r++) {
        for (size_t i = 0; i < count_ngrams(&references[r], order); i++) {
            Ngram *slot = find_slot(work, ngram_at(&references[r], i, order));
            slot->in_reference = slot->reference == r ? slot->in_reference + 1 : 1;
            slot->reference = r;
            if (slot->matched < slot->in_reference && slot->matched < slot->in_hypothesis) {
                slot->matched++;
                matches++;
            }
        }
    }
    return matches;
}

static Status load_sentence(Workspace *work, const MetricInput *input, size_t sentence, BleuTokenize tokenize) {
    work->reference_count = 0;
    for (size_t r = 0; r < input->references_each; r++) {
        const char *line = input->references[sentence * input->references_each + r];
        if (line)
            TRY(units_split(&work->references[work->reference_count++], line, tokenize));
    }
    if (work->reference_count == 0)
        return fail(FAULT_INPUT, "sentence %zu has no reference", sentence + 1);
    TRY(units_split(&work->hypothesis, input->hypotheses[sentence], tokenize));
    work->slots = 1;
    while (work->slots < 2 * work->hypothesis.count)
        work->slots *= 2;
    return RESERVE(work->table, work->table_capacity, work->slots);
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

// The shorter wins a tie.
static size_t closest_reference_length(const Workspace *work) {
    size_t closest = work->references[0].count;
    for (size_t r = 1; r < work->reference_count; r++) {
        size_t length = work->references[r].count;
        size_t gap = distance(length, work->hypothesis.count);
        size_t least_gap = distance(closest, work->hypothesis.count);
        if (gap < least_gap || (gap == least_gap && length < closest))
            closest = length;
    }
    return closest;
}

static void bleu_add(BleuCounts *counts, Workspace *work) {
    for (size_t n = 0; n < BLEU_ORDERS; n++) {
        counts->matched[n] += count_matches(work, work->references, work->reference_count, n + 1);
        counts->hypothesis[n] += count_ngrams(&work->hypothesis, n + 1);
    }
    counts->reference_length += closest_reference_length(work);
}

static double bleu_score(const BleuCounts *counts) {
    if (counts->matched[0] == 0 || counts->hypothesis[BLEU_ORDERS - 1] == 0)
        return 0;
    double log_precisions = 0;
    double smoothed = 1; // orders without a match are given 1/2, 1/4, ... of one
    for (size_t n = 0; n < BLEU_ORDERS; n++) {
        if (counts->matched[n] == 0)
            smoothed /= 2;
        double matched = counts->matched[n] ? (double)counts->matched[n] : smoothed;
        log_precisions += log(matched / (double)counts->hypothesis[n]);
    }
    double log_brevity = fmin(0, 1 - (double)counts->reference_length / (double)counts->hypothesis[0]);
    return 100 * exp(log_brevity + log_precisions / BLEU_ORDERS);
}

// Precision and recall are averaged over the orders that both sides have.
static double chrf_score(const ChrfCounts *counts) {
    double precision = 0;
    double recall = 0;
    int orders = 0;
    for (size_t n = 0; n < CHRF_ORDERS; n++) {
        if (counts->hypothesis[n] == 0 || counts->reference[n] == 0)
            continue;
        precision += (double)counts->matched[n] / (double)counts->hypothesis[n];
        recall += (double)counts->matched[n] / (double)counts->reference[n];
        orders++;
    }
    if (precision == 0)
        return 0;
    precision /= orders;
    recall /= orders;
    double weight = CHRF_BETA * CHRF_BETA;
    return 100 * ((1 + weight) * precision * recall / (weight * precision + recall));
}

static ChrfCounts chrf_against(Workspace *work, const Units *reference) {
    ChrfCounts counts = {0};
    for (size_t n = 0; n < CHRF_ORDERS && n < reference->count; n++) {
        counts.matched[n] = count_matches(work, reference, 1, n + 1);
        counts.hypothesis[n] = count_ngrams(&work->hypothesis, n + 1);
        counts.reference[n] = count_ngrams(reference, n + 1);
    }
    return counts;
}

// Only the reference that scores best counts.
static void chrf_add(ChrfCounts *counts, Workspace *work) {
    ChrfCounts best = chrf_against(work, &work->references[0]);
    for (size_t r = 1; r < work->reference_count; r++) {
        ChrfCounts other = chrf_against(work, &work->references[r]);
        if (chrf_score(&other) > chrf_score(&best))
            best = other;
    }
    for (size_t n = 0; n < CHRF_ORDERS; n++) {
        counts->matched[n] += best.matched[n];
        counts->hypothesis[n] += best.hypothesis[n];
        counts->reference[n] += best.reference[n];
    }
}

static bool equals_a_reference(const Workspace *work) {
    size_t size = work->hypothesis.starts[work->hypothesis.count];
    for (size_t r = 0; r < work->reference_count; r++) {
        const Units *reference = &work->references[r];
        if (reference->starts[reference->count] == size && memcmp(reference->bytes, work->hypothesis.bytes, size) == 0)
            return true;
    }
    return false;
}

static bool same_unit(const Units *a, size_t in_a, const Units *b, size_t in_b) {
    Ngram one = ngram_at(a, in_a, 1), other = ngram_at(b, in_b, 1);
    return one.size == other.size && memcmp(one.bytes, other.bytes, one.size) == 0;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance. `row` is [hypothesis->count + 1].
static size_t count_edits(const Units *hypothesis, const Units *reference, size_t *row) {
    for (size_t h = 0; h <= hypothesis->count; h++)
        row[h] = h;
    for (size_t r = 0; r < reference->count; r++) {
        size_t diagonal = row[0]++;
        for (size_t h = 0; h < hypothesis->count; h++) {
            size_t replaced = diagonal + !same_unit(hypothesis, h, reference, r);
            diagonal = row[h + 1];
            row[h + 1] = least(replaced, least(row[h], row[h + 1]) + 1);
        }
    }
    return row[hypothesis->count];
}

// Only the reference that needs the fewest edits counts; of several, the longest.
static Status edits_add(EditCounts *counts, Workspace *work) {
    TRY(RESERVE(work->edits, work->edits_capacity, work->hypothesis.count + 1));
    EditCounts best = {.edits = SIZE_MAX};
    for (size_t r = 0; r < work->reference_count; r++) {
        EditCounts own = {count_edits(&work->hypothesis, &work->references[r], work->edits), work->references[r].count};
        if (own.edits < best.edits || (own.edits == best.edits && own.reference > best.reference))
            best = own;
    }
    counts->edits += best.edits;
    counts->reference += best.reference;
    return OK;
}

static Status score_corpus(Workspace *work, const MetricInput *input, BleuTokenize tokenize, Metrics *metrics) {
    BleuCounts bleu = {0};
    ChrfCounts chrf = {0};
    EditCounts edits = {0};
    size_t exact = 0;
    for (size_t sentence = 0; sentence < input->count; sentence++) {
        TRY(load_sentence(work, input, sentence, tokenize));
        bleu_add(&bleu, work);
        TRY(load_sentence(work, input, sentence, BLEU_TOKENIZE_CHAR));
        chrf_add(&chrf, work);
        if (tokenize == BLEU_TOKENIZE_CHAR)
            TRY(edits_add(&edits, work));
        TRY(load_sentence(work, input, sentence, BLEU_TOKENIZE_NONE));
        exact += equals_a_reference(work);
        if (tokenize != BLEU_TOKENIZE_CHAR)
            TRY(edits_add(&edits, work));
    }
    *metrics = (Metrics){.bleu = bleu_score(&bleu),
                         .chrf = chrf_score(&chrf),
                         .exact = 100 * (double)exact / (double)at_least_one(input->count),
                         .token_error_rate = 100 * (double)edits.edits / (double)at_least_one(edits.reference)};
    return OK;
}

Status metrics_compute(MetricInput input, BleuTokenize tokenize, Metrics *metrics) {
    Workspace work = {0};
    TRY(ALLOCATE(work.references, input.references_each));
    Status status = score_corpus(&work, &input, tokenize, metrics);
    for (size_t r = 0; r < input.references_each; r++)
        units_release(&work.references[r]);
    units_release(&work.hypothesis);
    free(work.references);
    free(work.table);
    free(work.edits);
    return status;
}
