#include "seq2seq/training/plan.h"

#include "seq2seq/training/length.h"
#include "store/config.h"
#include "train/checkpoint.h"
#include "train/parallel/agreement.h"

#include <stdio.h>
#include <string.h>

// As on the command line, "tokens" stands for both sides.
static Status expand_tokens(json_t *config) {
    json_t *kind = json_object_get(config, "tokens");
    if (!kind)
        return OK;
    json_t *sides = json_pack("{s:O, s:O}", "src-tokens", kind, "tgt-tokens", kind);
    bool added = json_object_update_missing(config, sides) == 0;
    json_decref(sides);
    json_object_del(config, "tokens");
    return added ? OK : fail_memory();
}

static bool differs(const char *flag, const json_t *config, const char *key) {
    const char *saved = json_string_value(json_object_get(config, key));
    return flag && saved && strcmp(flag, saved) != 0;
}

// Calls `visit` for each switch in a list such as "residual,layer-norm".
static Status each_switch(const char *names, Status (*visit)(TrainingPlan *, const char *), TrainingPlan *plan) {
    while (names && *(names += strspn(names, ", "))) {
        char name[64];
        int size = (int)strcspn(names, ", ");
        (void)snprintf(name, sizeof name, "%.*s", size, names);
        const Setting *setting = recipe_find(name);
        if (!setting || setting->kind != SETTING_FLAG)
            return fail(FAULT_INPUT, "switches_off: '%s' is no switch of training, as 'input-feed' is", name);
        TRY(visit(plan, name));
        names += size;
    }
    return OK;
}

static Status drop_from_config(TrainingPlan *plan, const char *name) {
    json_object_del(plan->config, name);
    return OK;
}

static Status require_off(TrainingPlan *plan, const char *name) {
    if (!recipe_is_set(&plan->recipe, name))
        return OK;
    return fail(FAULT_INPUT, "switches_off: --%s is on in the options, the model to fine-tune or the run to resume",
                name);
}

static Status check_settings(const TrainingRequest *request, TrainingPlan *plan) {
    TRY(each_switch(request->switches_off, require_off, plan));
    return recipe_check(&plan->recipe);
}

// A flag that changes the network leaves behind what goes with the config's network alone.
static void drop_other_network(TrainingPlan *plan) {
    static const char *const OWN_KEYS[FAMILY_KINDS][5] = {
        [FAMILY_STACK] = {"attention", "input-feed", "residual", "layer-norm"},
        [FAMILY_BLOCKS] = {"heads", "feed-forward", "letter-ngrams"}};
    const char *flag = plan->recipe.model.network.architecture;
    const char *saved = json_string_value(json_object_get(plan->config, "architecture"));
    int family = choice_index(FAMILY_NAMES, saved) == FAMILY_BLOCKS ? FAMILY_BLOCKS : FAMILY_STACK;
    if (!flag || choice_index(FAMILY_NAMES, flag) == family)
        return;
    for (const char *const *key = OWN_KEYS[family]; *key; key++)
        json_object_del(plan->config, *key);
}

static Status apply_config(TrainingPlan *plan) {
    TRY(config_take_revision(plan->config, &plan->revision));
    TRY(expand_tokens(plan->config));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(plan->config, key, value) {
        if (!recipe_find(key) && !settings_find(TRAINING_FILE_SETTINGS, key))
            return fail(FAULT_INPUT, "unknown setting '%.*s': see the config.json of any run for the names",
                        (int)strcspn(key, "\r\n"), key);
    }
    // A size of vocabulary suits only the kind of token that it was chosen for.
    if (differs(plan->recipe.source_tokens, plan->config, "src-tokens") ||
        differs(plan->recipe.target_tokens, plan->config, "tgt-tokens"))
        json_object_del(plan->config, "vocab");
    drop_other_network(plan);
    TRY(training_files_inherit_corpus(&plan->files, plan->config, false));
    TRY(training_files_inherit_origin(&plan->files, plan->config));
    return recipe_inherit(&plan->recipe, plan->config);
}

static Status gather_settings(const TrainingRequest *request, TrainingPlan *plan) {
    if (request->config) {
        TRY(config_read(request->config, &plan->config));
        TRY(each_switch(request->switches_off, drop_from_config, plan));
        TRY(status_prefix(apply_config(plan), "%s", request->config));
    }
    if (request->resume && ranks_leads(request->ranks))
        status_free(config_read(request->folder, &plan->earlier_config)); // flags can stand in for it
    TRY(agree_on_json(request->ranks, &plan->earlier_config));
    if (request->resume) {
        int revision = 0; // the checkpoint has the settings, but a later config must not be overwritten
        TRY(status_prefix(config_take_revision(plan->earlier_config, &revision), "%s", request->folder));
        TRY(status_prefix(training_files_inherit_corpus(&plan->files, plan->earlier_config, true), "%s",
                          request->folder));
        if (!plan->earlier_config && !plan->files.src && !plan->files.tgt && !plan->files.pairs)
            return fail(FAULT_INPUT,
                        "%s holds no run that names its corpus: check --out, or give --src and --tgt, or --pairs",
                        request->folder ? request->folder : "--out");
    }
    return training_files_parse(&plan->files, &plan->training, &plan->validation);
}

// `vocab` is the flag alone: a config may hold a cap that did not apply to --spm.
static Status adopt_vocabulary(TrainingPlan *plan, int vocab) {
    const TrainingFiles *files = &plan->files;
    if (files->spm) {
        default_choice(&plan->recipe.source_tokens, TOKEN_KIND_NAMES[TOKENS_SUBWORD]);
        default_choice(&plan->recipe.target_tokens, TOKEN_KIND_NAMES[TOKENS_SUBWORD]);
    }
    if (!files->init && !files->vocab_from)
        return OK;
    TRY(base_model_open(files->init ? files->init : files->vocab_from, files->init != NULL, &plan->base));
    int size = tokenizer_size(plan->base.tokenizer);
    if (vocab != UNSET && vocab < size)
        return fail(FAULT_INPUT, "--vocab %d is less than the %d tokens of %s", vocab, size, plan->base.archive.path);
    return base_model_constrain(&plan->base, &plan->recipe);
}

static Status follow_checkpoint(TrainingPlan *plan, const Recipe *flags, Observer *observer) {
    const Archive *checkpoint = training_plan_checkpoint(plan);
    plan->origin = json_incref(checkpoint_origin(checkpoint));
    if (plan->base.origin && !json_equal(plan->origin, plan->base.origin))
        return fail(FAULT_INPUT, "that run did not start from --init %s", plan->files.init);
    if (plan->recipe.schedule.minutes != UNSET) // which may have replaced those of a config
        recipe_reset_length_settings(&plan->recipe, flags);
    TRY(schedule_drop_minutes(&plan->recipe.schedule, observer));
    return recipe_follow_checkpoint(&plan->recipe, checkpoint->settings);
}

// A switch that is off looks like one that was left to the defaults, and they may turn this one on.
static bool refuses_input_feed(const TrainingRequest *request, const TrainingPlan *plan) {
    static const char NAME[] = "input-feed";
    if (request->switches_off && strstr(request->switches_off, NAME))
        return true;
    return !plan->recipe.model.network.input_feed && json_is_false(json_object_get(plan->config, NAME));
}

Status training_plan_make(const TrainingRequest *request, Observer *observer, TrainingPlan *plan) {
    *plan = (TrainingPlan){.files = request->files, .recipe = request->recipe, .revision = CONFIG_REVISION};
    TRY(gather_settings(request, plan));
    TRY(adopt_vocabulary(plan, request->recipe.vocab));
    if (!request->resume)
        TRY(check_settings(request, plan));
    RunRequest run = {request->folder, request->resume, request->shares};
    TRY(run_folder_open(&run, "seq2seq checkpoint", request->ranks, observer, &plan->folder));
    const Archive *checkpoint = training_plan_checkpoint(plan);
    if (checkpoint)
        TRY(status_prefix(follow_checkpoint(plan, &request->recipe, observer), "cannot resume from %s",
                          checkpoint->path));
    else
        plan->origin = json_incref(plan->base.origin);
    // Last, since a base model or a checkpoint knows better than a config that is silent.
    recipe_assume_revision(&plan->recipe, plan->revision);
    plan->training.layout.first_reading = plan->validation.layout.first_reading = plan->recipe.reading == FIRST_READING;
    plan->refuses_input_feed = refuses_input_feed(request, plan);
    return check_settings(request, plan);
}

void training_plan_release(TrainingPlan *plan) {
    base_model_close(&plan->base);
    run_folder_close(plan->folder);
    json_decref(plan->origin);
    json_decref(plan->config);
    json_decref(plan->earlier_config);
}

const Archive *training_plan_checkpoint(const TrainingPlan *plan) {
    return run_folder_checkpoint(plan->folder);
}

Status training_plan_store(const TrainingPlan *plan, json_t *config) {
    TrainingFiles files = plan->files;
    if (training_plan_checkpoint(plan))
        TRY(training_files_inherit_origin(&files, plan->earlier_config));
    TRY(training_files_store(&files, config));
    return recipe_store(&plan->recipe, config);
}
