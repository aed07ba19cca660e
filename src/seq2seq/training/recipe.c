#include "seq2seq/training/recipe.h"

#define ROW(...) PUBLIC_SETTING_ROW(Recipe, __VA_ARGS__)
const Setting RECIPE_SETTINGS[] = {RECIPE_ROWS(ROW) SETTINGS_END};

typedef struct {
    const Setting *table;
    size_t offset; // of its struct within a Recipe
    bool in_model; // a model file keeps it, as well as a checkpoint
} Part;

static const Part PARTS[] = {
    {NETWORK_SETTINGS, offsetof(Recipe, model.network), true},
    {MODEL_SETTINGS, offsetof(Recipe, model), true},
    {RECIPE_SETTINGS, 0, false},
    {SCHEDULE_SETTINGS, offsetof(Recipe, schedule), false},
    {0},
};

Recipe recipe_unset(void) {
    Recipe recipe = {0};
    for (const Part *part = PARTS; part->table; part++)
        settings_unset(part->table, (char *)&recipe + part->offset);
    return recipe;
}

const Setting *recipe_find(const char *key) {
    const Setting *setting = NULL;
    for (const Part *part = PARTS; part->table && !setting; part++)
        setting = settings_find(part->table, key);
    return setting;
}

bool recipe_is_set(const Recipe *recipe, const char *key) {
    for (const Part *part = PARTS; part->table; part++) {
        const Setting *setting = settings_find(part->table, key);
        if (setting)
            return setting_is_set(setting, (const char *)recipe + part->offset);
    }
    return false;
}

bool recipe_has_ngrams(const Recipe *recipe) {
    return choice_index(NO_OR_YES, recipe->letter_ngrams) > 0;
}

bool recipe_searches(const Recipe *recipe) {
    return choice_index(VALID_METRIC_NAMES, recipe->valid_metric) != METRIC_LOSS;
}

Status recipe_set_tokens(Recipe *recipe, const char *kind) {
    int index = 0;
    default_choice(&recipe->source_tokens, kind);
    default_choice(&recipe->target_tokens, kind);
    return choice_parse("tokens", TOKEN_KIND_NAMES, kind, &index);
}

Status recipe_inherit(Recipe *recipe, const json_t *saved) {
    int batch = recipe->schedule.batch;
    bool in_tokens = recipe->batch_tokens > 0;
    if (batch != UNSET)
        default_int(&recipe->batch_tokens, 0);
    for (const Part *part = PARTS; part->table; part++)
        TRY(part->table == SCHEDULE_SETTINGS ? schedule_inherit(&recipe->schedule, saved)
                                             : settings_inherit(part->table, (char *)recipe + part->offset, saved));
    if (in_tokens)
        recipe->schedule.batch = batch;
    return OK;
}

Status recipe_require(Recipe *recipe, const json_t *saved) {
    TRY(recipe_inherit(recipe, saved));
    for (const Part *part = PARTS; part->table; part++)
        TRY(settings_compare(part->table, (char *)recipe + part->offset, saved));
    return OK;
}

static Status follow(Recipe *recipe, const json_t *saved, bool is_model) {
    json_t *whole = json_deep_copy(saved);
    Status status = whole ? OK : fail_memory();
    for (const Part *part = PARTS; !status && part->table; part++)
        if (part->in_model || !is_model)
            status = settings_backfill(part->table, whole);
    const NetworkOptions *network = &recipe->model.network;
    if (!status)
        status = network_settings_spell_sizes(whole, network->heads > 0, network->feed_forward > 0);
    if (!status)
        status = recipe_require(recipe, whole);
    json_decref(whole);
    return status;
}

Status recipe_follow_checkpoint(Recipe *recipe, const json_t *saved) {
    return follow(recipe, saved, false);
}

Status recipe_follow_model(Recipe *recipe, const json_t *saved) {
    return follow(recipe, saved, true);
}

void recipe_assume_revision(Recipe *recipe, int revision) {
    for (const Part *part = PARTS; part->table; part++)
        settings_assume_revision(part->table, (char *)recipe + part->offset, revision);
}

Status recipe_check(const Recipe *recipe) {
    TRY(model_options_check(&recipe->model));
    TRY(settings_check(RECIPE_SETTINGS, recipe));
    if (recipe->batch_tokens > 0 && recipe->schedule.batch != UNSET)
        return fail(FAULT_INPUT, "--batch counts sentences and --batch-tokens counts tokens: give only one of them");
    if (recipe_has_ngrams(recipe) && !recipe_searches(recipe))
        return fail(FAULT_INPUT, "--letter-ngrams get their weight from validation's translations, and "
                                 "--valid-metric loss makes none: add --letter-ngrams no");
    return settings_check(SCHEDULE_SETTINGS, &recipe->schedule);
}

Status recipe_store(const Recipe *recipe, json_t *object) {
    for (const Part *part = PARTS; part->table; part++)
        TRY(settings_store(part->table, (const char *)recipe + part->offset, object));
    return OK;
}

int recipe_format(const json_t *settings) {
    int version = FIRST_ARCHIVE_VERSION;
    for (const Part *part = PARTS; part->table; part++)
        version = settings_format(part->table, settings, version);
    return version;
}
