// Every setting that shapes the result of training a translation model, and their defaults.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_RECIPE_H
#define CLSEQ_SEQ2SEQ_TRAINING_RECIPE_H

#include "seq2seq/model.h"
#include "train/schedule.h"

// Any field may be unset until recipe_choose_defaults.
typedef struct {
    ModelOptions model;
    Schedule schedule;
    const char *source_tokens, *target_tokens, *valid_metric;
    int vocab, max_length;
    double dropout, smoothing, word_dropout, subword_dropout, consistency;
    double both_ways; // the share of the run, from its start, that also learns from targets to sources
} Recipe;

Recipe recipe_unset(void);
bool recipe_has_key(const char *key);
// Fills what is unset from an object of settings.
MUST_CHECK Status recipe_inherit(Recipe *recipe, const json_t *saved);
// The same, and refuses what differs from them, unless a resumed run may change it.
MUST_CHECK Status recipe_require(Recipe *recipe, const json_t *saved);
// Checks all that is set.
MUST_CHECK Status recipe_check(const Recipe *recipe);
// Fits what is unset to the training text. Leaves to recipe_fit_length what follows from the number of steps.
// `tuning` takes a lower rate and a shorter run, for a model that is trained already.
void recipe_choose_defaults(Recipe *recipe, const LineList *sources, const LineList *targets, bool tuning);
// These two come after it. Whether learning from targets to sources could help.
bool recipe_may_reverse(const Recipe *recipe, const LineList *sources, const LineList *targets, bool tuning);
void recipe_choose_augmentation(Recipe *recipe, size_t pairs, bool reversible);
MUST_CHECK Status recipe_store(const Recipe *recipe, json_t *object);

#endif
