// Every setting that shapes the result of training a translation model, and their defaults.
#ifndef CLSEQ_SEQ2SEQ_RECIPE_H
#define CLSEQ_SEQ2SEQ_RECIPE_H

#include "seq2seq/model.h"
#include "train/schedule.h"

// Any field may be unset until recipe_choose_defaults.
typedef struct {
    ModelOptions model;
    Schedule schedule;
    const char *source_tokens, *target_tokens;
    int vocab, max_length;
    double dropout, smoothing, word_dropout, consistency;
} Recipe;

// Fills what is unset from the settings of a run to resume, and refuses what differs from them. `saved` may be NULL.
// Then checks all that is set.
MUST_CHECK Status recipe_resolve(Recipe *recipe, const Archive *saved);
// Fits what is unset to the training text. Leaves to schedule_complete what follows from the number of steps.
void recipe_choose_defaults(Recipe *recipe, const LineList *sources, const LineList *targets);
MUST_CHECK Status recipe_store(const Recipe *recipe, json_t *object);

#endif
