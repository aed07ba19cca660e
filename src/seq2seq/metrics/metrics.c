// BLEU (Papineni et al. 2002) and chrF (Popovic 2015), with sacreBLEU's choices where the papers leave one open.
#include "seq2seq/metrics/metrics.h"

#include "base/memory.h"
#include "base/random.h"
#include "seq2seq/metrics/edit_distance.h"
#include "seq2seq/metrics/units.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

const char *const BLEU_TOKENIZE_NAMES[] = {"13a", "char", "none", "zh", "intl", NULL};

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
    size_t reference_count, references_capacity;
    Ngram *table; // open addressing; at most half full
    size_t slots, table_capacity;
    uint32_t *ids; // the hypothesis, then one reference, as slots of the table
    size_t ids_capacity;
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

struct MetricTally {
    BleuTokenize tokenize;
    Workspace work;
    BleuCounts bleu;
    ChrfCounts chrf;
    EditCounts edits;
    size_t sentences, exact;
    bool only_exact;
};

typedef struct {
    const char *hypothesis;
    const char *const *references;
    size_t count;
} Sentence;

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

static Status load_sentence(Workspace *work, Sentence sentence, BleuTokenize tokenize) {
    size_t had = work->references_capacity;
    TRY(RESERVE(work->references, work->references_capacity, sentence.count));
    for (size_t r = had; r < work->references_capacity; r++)
        work->references[r] = (Units){0};
    work->reference_count = 0;
    for (size_t r = 0; r < sentence.count; r++)
        if (sentence.references[r])
            TRY(units_split(&work->references[work->reference_count++], sentence.references[r], tokenize));
    TRY(units_split(&work->hypothesis, sentence.hypothesis, tokenize));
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

// A unit that the hypothesis lacks gets a free slot, and so equals none of its units.
static Symbols number_units(const Workspace *work, const Units *units, uint32_t *ids) {
    for (size_t i = 0; i < units->count; i++)
        ids[i] = (uint32_t)(find_slot(work, ngram_at(units, i, 1)) - work->table);
    return (Symbols){ids, units->count};
}

static Status count_edits(Workspace *work, const Units *reference, size_t *edits) {
    TRY(RESERVE(work->ids, work->ids_capacity, work->hypothesis.count + reference->count + 1));
    return edit_distance(number_units(work, &work->hypothesis, work->ids),
                         number_units(work, reference, work->ids + work->hypothesis.count), work->slots, edits);
}

// Only the reference that needs the fewest edits counts; of several, the longest.
static Status edits_add(EditCounts *counts, Workspace *work) {
    index_hypothesis(work, 1);
    EditCounts best = {.edits = SIZE_MAX};
    for (size_t r = 0; r < work->reference_count; r++) {
        EditCounts own = {.reference = work->references[r].count};
        TRY(count_edits(work, &work->references[r], &own.edits));
        if (own.edits < best.edits || (own.edits == best.edits && own.reference > best.reference))
            best = own;
    }
    counts->edits += best.edits;
    counts->reference += best.reference;
    return OK;
}

Status metric_tally_create(BleuTokenize tokenize, MetricTally **tally) {
    TRY(ALLOCATE(*tally, 1));
    (*tally)->tokenize = tokenize;
    return OK;
}

void metric_tally_keep_to_exact(MetricTally *tally) {
    tally->only_exact = true;
}

Status metric_tally_add(MetricTally *tally, const char *hypothesis, const char *const *references, size_t count) {
    Workspace *work = &tally->work;
    Sentence sentence = {hypothesis, references, count};
    bool edits_own_tokens = tally->tokenize == BLEU_TOKENIZE_CHAR || tally->tokenize == BLEU_TOKENIZE_ZH;
    tally->sentences++;
    TRY(load_sentence(work, sentence, BLEU_TOKENIZE_NONE));
    if (work->reference_count == 0)
        return fail(FAULT_INPUT, "sentence %zu has no reference", tally->sentences);
    tally->exact += equals_a_reference(work);
    if (tally->only_exact)
        return OK;
    TRY(edits_own_tokens ? OK : edits_add(&tally->edits, work));
    TRY(load_sentence(work, sentence, tally->tokenize));
    bleu_add(&tally->bleu, work);
    TRY(edits_own_tokens ? edits_add(&tally->edits, work) : OK);
    TRY(load_sentence(work, sentence, BLEU_TOKENIZE_CHAR));
    chrf_add(&tally->chrf, work);
    return OK;
}

void metric_tally_add_blank(MetricTally *tally, size_t sentences) {
    tally->sentences += sentences;
    tally->exact += sentences;
}

size_t metric_tally_sentences(const MetricTally *tally) {
    return tally->sentences;
}

Metrics metric_tally_result(const MetricTally *tally) {
    return (Metrics){.bleu = bleu_score(&tally->bleu),
                     .chrf = chrf_score(&tally->chrf),
                     .exact = 100 * (double)tally->exact / (double)at_least_one(tally->sentences),
                     .token_error_rate =
                         100 * (double)tally->edits.edits / (double)at_least_one(tally->edits.reference)};
}

void metric_tally_free(MetricTally *tally) {
    if (!tally)
        return;
    Workspace *work = &tally->work;
    for (size_t r = 0; r < work->references_capacity; r++)
        units_release(&work->references[r]);
    units_release(&work->hypothesis);
    free(work->references);
    free(work->table);
    free(work->ids);
    free(tally);
}

Status metrics_compute(MetricInput input, BleuTokenize tokenize, Metrics *metrics) {
    MetricTally *tally = NULL;
    TRY(metric_tally_create(tokenize, &tally));
    Status status = OK;
    for (size_t i = 0; !status && i < input.count; i++)
        status = metric_tally_add(tally, input.hypotheses[i], input.references + i * input.references_each,
                                  input.references_each);
    *metrics = metric_tally_result(tally);
    metric_tally_free(tally);
    return status;
}
