#include "seq2seq/recipe.h"

// These suit some 30,000 sentence pairs.
void recipe_choose_defaults(Recipe *recipe, const LineList *sources, const LineList *targets) {
    (void)sources;
    (void)targets;
    ModelOptions *model = &recipe->model;
    default_choice(&model->normalize, NORMALIZATION_NAMES[0]);
    default_choice(&model->cell, "lstm");
    default_choice(&model->activation, "tanh");
    default_choice(&model->attention, "general");
    default_int(&model->layers, 2);
    default_int(&model->width, 512);

    default_choice(&recipe->source_tokens, "subword");
    default_choice(&recipe->target_tokens, "subword");
    bool characters = choice_index(TOKEN_KIND_NAMES, recipe->source_tokens) == TOKENS_CHAR ||
                      choice_index(TOKEN_KIND_NAMES, recipe->target_tokens) == TOKENS_CHAR;
    default_int(&recipe->max_length, characters ? 1000 : 250);
    default_int(&recipe->vocab, 8000);
    default_real(&recipe->dropout, 0.4);
    default_real(&recipe->smoothing, 0.1);
    default_real(&recipe->word_dropout, 0);
    default_real(&recipe->consistency, 0);

    Schedule *schedule = &recipe->schedule;
    default_int(&schedule->batch, 256);
    if (schedule->max_steps == UNSET)
        default_int(&schedule->epochs, 30);
    default_real(&schedule->rate, 4e-3);
    default_real(&schedule->weight_decay, 0.1);
    default_real(&schedule->average, 0.998);
}
