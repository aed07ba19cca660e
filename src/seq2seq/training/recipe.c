#include "seq2seq/training/recipe.h"

#include "seq2seq/training/validator_metric.h"

static const Setting RECIPE_SETTINGS[] = {
    {"src-tokens", offsetof(Recipe, source_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"tgt-tokens", offsetof(Recipe, target_tokens), .choices = TOKEN_KIND_NAMES, .kind = SETTING_CHOICE},
    {"vocab", offsetof(Recipe, vocab), TOKEN_EOS + 2, VOCAB_LIMIT, .kind = SETTING_INT},
    {"max-length", offsetof(Recipe, max_length), 1, SENTENCE_LIMIT / 2.0 - 1, .kind = SETTING_INT},
    {"dropout", offsetof(Recipe, dropout), 0, 0.99, .kind = SETTING_REAL},
    {"label-smoothing", offsetof(Recipe, smoothing), 0, 0.99, .kind = SETTING_REAL},
    {"word-dropout", offsetof(Recipe, word_dropout), 0, 0.99, .kind = SETTING_REAL},
    {"subword-dropout", offsetof(Recipe, subword_dropout), 0, 0.5, .kind = SETTING_REAL},
    {"both-ways", offsetof(Recipe, both_ways), 0, 1, .kind = SETTING_REAL},
    {"consistency", offsetof(Recipe, consistency), 0, 100, .kind = SETTING_REAL},
    {"valid-metric", offsetof(Recipe, valid_metric), .choices = VALID_METRIC_NAMES, .kind = SETTING_CHOICE},
    {0},
};

Recipe recipe_unset(void) {
    Recipe recipe = {0};
    settings_unset(MODEL_SETTINGS, &recipe.model);
    settings_unset(RECIPE_SETTINGS, &recipe);
    settings_unset(SCHEDULE_SETTINGS, &recipe.schedule);
    return recipe;
}

bool recipe_has_key(const char *key) {
    return settings_has_key(MODEL_SETTINGS, key) || settings_has_key(RECIPE_SETTINGS, key) ||
           settings_has_key(SCHEDULE_SETTINGS, key);
}

Status recipe_inherit(Recipe *recipe, const json_t *saved) {
    TRY(settings_inherit(MODEL_SETTINGS, &recipe->model, saved));
    TRY(settings_inherit(RECIPE_SETTINGS, recipe, saved));
    return schedule_inherit(&recipe->schedule, saved);
}

Status recipe_require(Recipe *recipe, const json_t *saved) {
    TRY(recipe_inherit(recipe, saved));
    TRY(settings_compare(MODEL_SETTINGS, &recipe->model, saved));
    TRY(settings_compare(RECIPE_SETTINGS, recipe, saved));
    return settings_compare(SCHEDULE_SETTINGS, &recipe->schedule, saved);
}

Status recipe_check(const Recipe *recipe) {
    TRY(model_options_check(&recipe->model));
    TRY(settings_check(RECIPE_SETTINGS, recipe));
    return settings_check(SCHEDULE_SETTINGS, &recipe->schedule);
}

Status recipe_store(const Recipe *recipe, json_t *object) {
    TRY(settings_store(MODEL_SETTINGS, &recipe->model, object));
    TRY(settings_store(RECIPE_SETTINGS, recipe, object));
    return settings_store(SCHEDULE_SETTINGS, &recipe->schedule, object);
}
