#include "seq2seq/ngrams/kneser_ney.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum { EMPTY = 0, DISCOUNTS = 3 }; // for counts of 1, 2, and 3 or more

struct Ngram {
    uint32_t context, shorter; // the same without its last number, and without its first
    uint32_t order;
    uint32_t count; // of the numbers seen before it; of its own uses, where it cannot grow that way
    uint32_t total; // of the counts of those that continue it
    float chance;   // of its last number, after the others
    float spared;   // of `total`, by the discounts
};

// It holds its key, since cache misses set the pace.
struct NgramSlot {
    uint32_t context;
    int32_t number;
    uint32_t index; // EMPTY if it is free
};

static NgramSlot *slot_for(const KneserNey *model, uint32_t context, int32_t number) {
    for (uint64_t at = hash_combine(context, (uint64_t)number);; at++) {
        NgramSlot *slot = &model->slots[at & (model->slot_count - 1)];
        if (slot->index == EMPTY || (slot->context == context && slot->number == number))
            return slot;
    }
}

static Status resize_slots(KneserNey *model, size_t count) {
    KneserNey grown = {.slot_count = count};
    TRY(count <= UINT32_MAX ? ALLOCATE(grown.slots, count) : fail_memory());
    for (size_t i = 0; i < model->slot_count; i++)
        if (model->slots[i].index != EMPTY)
            *slot_for(&grown, model->slots[i].context, model->slots[i].number) = model->slots[i];
    free(model->slots);
    model->slots = grown.slots;
    model->slot_count = count;
    return OK;
}

// For one number, which may end a new n-gram of each order.
static Status make_room(KneserNey *model) {
    size_t count = model->count + NGRAM_ORDER;
    TRY(RESERVE(model->ngrams, model->capacity, count));
    return 3 * count < 2 * model->slot_count ? OK : resize_slots(model, 2 * model->slot_count);
}

// A new n-gram comes after all its shorter ones.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than NGRAM_ORDER
static uint32_t find_or_add(KneserNey *model, uint32_t context, int32_t number) {
    uint32_t index = slot_for(model, context, number)->index;
    if (index != EMPTY)
        return index;
    const Ngram *before = &model->ngrams[context];
    uint32_t shorter = context == EMPTY ? EMPTY : find_or_add(model, before->shorter, number);
    model->ngrams[shorter].count++;
    index = (uint32_t)model->count++;
    model->ngrams[index] = (Ngram){context, shorter, .order = before->order + 1};
    *slot_for(model, context, number) = (NgramSlot){context, number, index};
    return index;
}

static uint32_t context_after(const KneserNey *model, uint32_t index) {
    return model->ngrams[index].order == NGRAM_ORDER ? model->ngrams[index].shorter : index;
}

static Status count_ngrams(KneserNey *model, const int32_t *numbers, size_t count) {
    size_t slots = (size_t)4 * NGRAM_ORDER;
    while (slots < 2 * count) // which a large list seldom outgrows
        slots *= 2;
    TRY(resize_slots(model, slots));
    TRY(make_room(model));
    model->ngrams[model->count++] = (Ngram){0};
    uint32_t start = find_or_add(model, EMPTY, ROW_BOUNDARY), index = start;
    for (size_t i = 1; i < count; i++) {
        TRY(make_room(model));
        index = find_or_add(model, numbers[i - 1] == ROW_BOUNDARY ? start : context_after(model, index), numbers[i]);
        model->ngrams[index].count++;
    }
    return OK;
}

typedef struct {
    float by_count[NGRAM_ORDER + 1][DISCOUNTS + 1];
} Discounts;

// Chen and Goodman's estimates, from how many n-grams of an order have each count.
static Discounts estimate_discounts(const KneserNey *model) {
    static const double LEAST = 0.1; // few rows can give an estimate below zero
    double having[NGRAM_ORDER + 1][DISCOUNTS + 2] = {{0}};
    for (size_t i = 1; i < model->count; i++)
        if (model->ngrams[i].count <= DISCOUNTS + 1)
            having[model->ngrams[i].order][model->ngrams[i].count]++;
    Discounts discounts = {0};
    for (int order = 1; order <= NGRAM_ORDER; order++) {
        const double *n = having[order];
        double rarity = n[1] / fmax(1, n[1] + 2 * n[2]);
        for (int count = 1; count <= DISCOUNTS; count++)
            discounts.by_count[order][count] =
                (float)fmax(LEAST, count - (count + 1) * rarity * n[count + 1] / fmax(1, n[count]));
    }
    return discounts;
}

static float discount_of(const Discounts *discounts, const Ngram *ngram) {
    return discounts->by_count[ngram->order][ngram->count < DISCOUNTS ? ngram->count : DISCOUNTS];
}

static void smooth(KneserNey *model) {
    Discounts discounts = estimate_discounts(model);
    Ngram *ngrams = model->ngrams;
    for (size_t i = 1; i < model->count; i++) {
        Ngram *context = &ngrams[ngrams[i].context];
        context->total += ngrams[i].count;
        context->spared += discount_of(&discounts, &ngrams[i]);
    }
    ngrams[EMPTY].chance = 1 / (float)ngrams[EMPTY].count; // it has one for each distinct number
    for (size_t i = 1; i < model->count; i++) {
        const Ngram *context = &ngrams[ngrams[i].context];
        float kept = (float)ngrams[i].count - discount_of(&discounts, &ngrams[i]);
        ngrams[i].chance = (kept + context->spared * ngrams[ngrams[i].shorter].chance) / (float)context->total;
    }
}

Status kneser_ney_learn(KneserNey *model, const int32_t *numbers, size_t count) {
    TRY(count_ngrams(model, numbers, count));
    if (count > 1)
        smooth(model);
    return OK;
}

void kneser_ney_free(KneserNey *model) {
    free(model->slots);
    free(model->ngrams);
    *model = (KneserNey){0};
}

NgramWalk kneser_ney_start(const KneserNey *model) {
    return (NgramWalk){kneser_ney_step(model, (NgramWalk){EMPTY, 0}, ROW_BOUNDARY).context, 0};
}

NgramWalk kneser_ney_step(const KneserNey *model, NgramWalk walk, int32_t number) {
    float share = 1; // that the longer contexts leave to this one
    uint32_t index;
    while ((index = slot_for(model, walk.context, number)->index) == EMPTY) {
        const Ngram *context = &model->ngrams[walk.context];
        if (walk.context == EMPTY)
            return (NgramWalk){EMPTY, -INFINITY};
        if (context->total)
            share *= context->spared / (float)context->total;
        walk.context = context->shorter;
    }
    return (NgramWalk){context_after(model, index), walk.logprob + logf(share * model->ngrams[index].chance)};
}
