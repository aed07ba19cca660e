#include "seq2seq/recipe.h"

static const Setting RECIPE_SETTINGS[] = {
    {"src-tokens", offsetof(Recipe, source_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"tgt-tokens", offsetof(Recipe, target_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"vocab", offsetof(Recipe, vocab), TOKEN_EOS + 2, VOCAB_LIMIT, .kind = SETTING_INT},
    {"max-length", offsetof(Recipe, max_length), 1, SENTENCE_LIMIT / 2.0 - 1, .kind = SETTING_INT},
    {"dropout", offsetof(Recipe, dropout), 0, 0.99, .kind = SETTING_REAL},
    {"label-smoothing", offsetof(Recipe, smoothing), 0, 0.99, .kind = SETTING_REAL},
    {"word-dropout", offsetof(Recipe, word_dropout), 0, 0.99, .kind = SETTING_REAL},
    {"consistency", offsetof(Recipe, consistency), 0, 100, .kind = SETTING_REAL},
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

Status recipe_store(const Recipe *recipe, json_t *object) {
    TRY(settings_store(MODEL_SETTINGS, &recipe->model, object));
    TRY(settings_store(RECIPE_SETTINGS, recipe, object));
    return settings_store(SCHEDULE_SETTINGS, &recipe->schedule, object);
}
