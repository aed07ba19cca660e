#include "seq2seq/ngrams/letter_ngrams.h"

#include "base/special_tokens.h"

#include <math.h>
#include <string.h>

#define UNITS_NAME "tokenizer.letter_units"
#define ROWS_NAME "tokenizer.aligned_rows"

_Static_assert(TOKEN_PAD == 0, "a unit of zeros is empty");

typedef struct {
    int32_t ids[UNIT_IDS];
} Unit;

static Unit unit_of(int32_t letter, const int32_t *tokens, int count) {
    Unit unit = {{letter}};
    memcpy(unit.ids + 1, tokens, (size_t)count * sizeof *tokens);
    return unit;
}

static Status number_unit(LetterNgrams *ngrams, Unit unit, size_t *number) {
    TRY(string_table_intern(&ngrams->numbers, (const char *)&unit, sizeof unit, number));
    bool is_new = *number * UNIT_IDS == ngrams->units.count;
    for (int i = 0; is_new && i < UNIT_IDS; i++)
        TRY(id_list_add(&ngrams->units, unit.ids[i]));
    return OK;
}

static Status add_unit(LetterNgrams *ngrams, Unit unit) {
    size_t number = 0;
    TRY(number_unit(ngrams, unit, &number));
    return id_list_add(&ngrams->rows, (int32_t)number);
}

Status letter_ngrams_add_row(LetterNgrams *ngrams, Sentence source, Sentence target, const int *starts) {
    if (!ngrams->rows.count)
        TRY(add_unit(ngrams, (Unit){0}));
    for (int i = 0; i + 1 < source.length; i++)
        TRY(add_unit(ngrams, unit_of(source.ids[i], target.ids + starts[i], starts[i + 1] - starts[i])));
    return id_list_add(&ngrams->rows, ROW_BOUNDARY);
}

Status letter_ngrams_finish(LetterNgrams *ngrams) {
    return kneser_ney_learn(&ngrams->model, ngrams->rows.ids, ngrams->rows.count);
}

void letter_ngrams_free(LetterNgrams *ngrams) {
    free(ngrams->units.ids);
    free(ngrams->rows.ids);
    string_table_free(&ngrams->numbers);
    kneser_ney_free(&ngrams->model);
    *ngrams = (LetterNgrams){0};
}

size_t letter_ngrams_count_rows(const LetterNgrams *ngrams) {
    size_t count = 0;
    for (size_t i = 1; i < ngrams->rows.count; i++)
        count += ngrams->rows.ids[i] == ROW_BOUNDARY;
    return count;
}

// `walks` is [target.length]: the likeliest in which the letters so far give that many tokens.
static void take_letter(const LetterNgrams *ngrams, int32_t letter, Sentence target, NgramWalk *walks) {
    static const float FARTHEST_BEHIND = 12; // nats: a walk beyond it is given up
    float least = -INFINITY;
    for (int end = 0; end < target.length; end++)
        least = fmaxf(least, walks[end].logprob - FARTHEST_BEHIND);
    for (int end = target.length - 1; end >= 0; end--) {
        NgramWalk best = {.logprob = -INFINITY};
        for (int start = max_int(0, end - (UNIT_IDS - 1)); start <= end; start++) {
            if (walks[start].logprob <= fmaxf(best.logprob, least))
                continue;
            Unit unit = unit_of(letter, target.ids + start, end - start);
            size_t number = 0;
            if (!string_table_find(&ngrams->numbers, (const char *)&unit, sizeof unit, &number))
                continue;
            NgramWalk walk = kneser_ney_step(&ngrams->model, walks[start], (int32_t)number);
            if (walk.logprob > best.logprob)
                best = walk;
        }
        walks[end] = best;
    }
}

float letter_ngrams_logprob(const LetterNgrams *ngrams, Sentence source, Sentence target) {
    if (target.length < 1 || max_int(source.length, target.length) > LONGEST_ALIGNED)
        return -INFINITY;
    NgramWalk walks[LONGEST_ALIGNED] = {kneser_ney_start(&ngrams->model)};
    for (int end = 1; end < target.length; end++)
        walks[end].logprob = -INFINITY;
    for (int i = 0; i + 1 < source.length; i++)
        take_letter(ngrams, source.ids[i], target, walks);
    return kneser_ney_step(&ngrams->model, walks[target.length - 1], ROW_BOUNDARY).logprob;
}

void logprobs_to_doubts(float *values, int count) {
    static const float MOST_DOUBT = 10; // so that a network that is sure of an abbreviation has its way
    float best = -INFINITY;
    for (int i = 0; i < count; i++)
        best = fmaxf(best, values[i]);
    for (int i = 0; i < count; i++)
        values[i] = isfinite(best) ? fminf(best - values[i], MOST_DOUBT) : 0;
}

size_t letter_ngrams_attach(const LetterNgrams *ngrams, StoredTensor tensors[NGRAM_TENSORS]) {
    tensors[0] = (StoredTensor){UNITS_NAME, STORED_U8, 1, {ngrams->units.count * sizeof(int32_t)}, ngrams->units.ids};
    tensors[1] = (StoredTensor){ROWS_NAME, STORED_U8, 1, {ngrams->rows.count * sizeof(int32_t)}, ngrams->rows.ids};
    return ngrams->rows.count ? NGRAM_TENSORS : 0;
}

static bool holds_items(const StoredTensor *tensor, size_t item_size) {
    return tensor && tensor->type == STORED_U8 && stored_count(tensor) && stored_count(tensor) % item_size == 0;
}

static Status fail_damaged(const Archive *archive) {
    return fail(FAULT_INPUT, "%s: " UNITS_NAME " or " ROWS_NAME " is missing or damaged", archive->path);
}

static bool is_within(Unit unit, int vocabulary) {
    for (int i = 0; i < UNIT_IDS; i++)
        if (unit.ids[i] < 0 || unit.ids[i] >= vocabulary)
            return false;
    return true;
}

bool letter_ngrams_are_in(const Archive *archive) {
    return safetensors_find(archive->file, ROWS_NAME) != NULL;
}

Status letter_ngrams_from_archive(const Archive *archive, int vocabulary, LetterNgrams *ngrams) {
    const StoredTensor *units = safetensors_find(archive->file, UNITS_NAME);
    const StoredTensor *rows = safetensors_find(archive->file, ROWS_NAME);
    if (!holds_items(units, sizeof(Unit)) || !holds_items(rows, sizeof(int32_t)))
        return fail_damaged(archive);
    size_t unit_count = stored_count(units) / sizeof(Unit);
    for (size_t i = 0, number = 0; i < unit_count; i++) {
        Unit unit;
        memcpy(&unit, (const char *)units->data + i * sizeof unit, sizeof unit);
        TRY(number_unit(ngrams, unit, &number));
        if (number != i || !is_within(unit, vocabulary))
            return fail_damaged(archive);
    }
    for (size_t at = 0; at < stored_count(rows); at += sizeof(int32_t)) {
        int32_t number;
        memcpy(&number, (const char *)rows->data + at, sizeof number);
        if (number < 0 || (size_t)number >= unit_count || (at == 0 && number != ROW_BOUNDARY))
            return fail_damaged(archive);
        TRY(id_list_add(&ngrams->rows, number));
    }
    return letter_ngrams_finish(ngrams);
}
