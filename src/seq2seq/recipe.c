#include "seq2seq/recipe.h"

static const Setting RECIPE_SETTINGS[] = {
    {"src-tokens", offsetof(Recipe, source_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"tgt-tokens", offsetof(Recipe, target_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"vocab", offsetof(Recipe, vocab), TOKEN_EOS + 2, VOCAB_LIMIT, .kind = SETTING_INT},
    {"max-length", offsetof(Recipe, max_length), 1, SENTENCE_LIMIT / 2.0 - 1, .kind = SETTING_INT},
    {"dropout", offsetof(Recipe, dropout), 0, 0.99, .kind = SETTING_REAL},
    {"label-smoothing", offsetof(Recipe, smoothing), 0, 0.99, .kind = SETTING_REAL},
    {0},
};

static Status inherit(Recipe *recipe, const json_t *saved) {
    TRY(settings_inherit(MODEL_SETTINGS, &recipe->model, saved));
    TRY(settings_inherit(RECIPE_SETTINGS, recipe, saved));
    TRY(schedule_inherit(&recipe->schedule, saved));
    TRY(settings_compare(MODEL_SETTINGS, &recipe->model, saved));
    TRY(settings_compare(RECIPE_SETTINGS, recipe, saved));
    return settings_compare(SCHEDULE_SETTINGS, &recipe->schedule, saved);
}

Status recipe_resolve(Recipe *recipe, const Archive *saved) {
    if (saved)
        TRY(status_prefix(inherit(recipe, saved->settings), "cannot resume from %s", saved->path));
    TRY(model_options_check(&recipe->model));
    TRY(settings_check(RECIPE_SETTINGS, recipe));
    return settings_check(SCHEDULE_SETTINGS, &recipe->schedule);
}

// These suit some 30,000 sentence pairs.
void recipe_choose_defaults(Recipe *recipe) {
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

    Schedule *schedule = &recipe->schedule;
    default_int(&schedule->batch, 256);
    if (schedule->max_steps == UNSET)
        default_int(&schedule->epochs, 30);
    default_real(&schedule->rate, 4e-3);
    default_real(&schedule->weight_decay, 0.1);
    default_real(&schedule->average, 0.998);
}

Status recipe_store(const Recipe *recipe, json_t *object) {
    TRY(settings_store(MODEL_SETTINGS, &recipe->model, object));
    TRY(settings_store(RECIPE_SETTINGS, recipe, object));
    return settings_store(SCHEDULE_SETTINGS, &recipe->schedule, object);
}
