#include "seq2seq/training.h"

#include "base/memory.h"
#include "ops/budget.h"
#include "seq2seq/training/augmenter.h"
#include "seq2seq/training/corpus_knowledge.h"
#include "seq2seq/training/corpus_shape.h"
#include "seq2seq/training/length.h"
#include "seq2seq/training/plan.h"
#include "seq2seq/training/validator.h"
#include "train/checkpoint.h"
#include "train/trainer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Ops *ops;
    Observer *observer;
    TrainingPlan plan;
    CorpusFacts facts;
    Recipe whole, open; // the plan's recipe before --minutes, and the same without what follows from its length
    ParallelText training_text, validation_text;
    uint64_t text_hash;
    Model model;
    double first_ngram_weight; // that of the model to fine-tune, or 0
    Corpus corpus;
    Augmenter augmenter;
    SlicedPass pass;
    Validator *validator;
    size_t model_bytes, search_bytes, slice_bytes; // on the device
    json_t *settings, *config;
} Job;

static Regularisation regularisation_of(const Recipe *recipe) {
    bool passes_differ = recipe->dropout > 0 || recipe->word_dropout > 0;
    return (Regularisation){(float)recipe->dropout, (float)recipe->smoothing, (float)recipe->word_dropout,
                            passes_differ ? (float)recipe->consistency : 0};
}

// A copy head learns from hidden tokens to copy unknown ones. Subwords spell those in bytes.
static Augmentation augmentation_of(const Recipe *recipe, int examples) {
    static const float HIDE_RATE = 0.05F;
    bool hides = network_options_copy(&recipe->model.network) &&
                 choice_index(TOKEN_KIND_NAMES, recipe->source_tokens) != TOKENS_SUBWORD;
    return (Augmentation){(float)recipe->subword_dropout,
                          (int)(recipe->both_ways * schedule_steps(&recipe->schedule, examples)),
                          (float)recipe->synthetic, hides ? HIDE_RATE : 0, (float)recipe->spliced};
}

static ExampleSize size_of(void *context, int index) {
    const Example *example = &((const Job *)context)->corpus.training.examples[index];
    return (ExampleSize){example->target.length, example->source.length};
}

static Status backward(void *context, const Step *step) {
    Job *job = context;
    TrainingSlice share = {.examples = augmenter_batch(&job->augmenter, job->corpus.training.examples, step),
                           .count = step->count,
                           .first_example = step->first,
                           .key = step->key,
                           .regularisation = regularisation_of(&job->plan.recipe),
                           .gradient_scale = step->gradient_scale,
                           .watch = step->watch};
    return sliced_pass_train(&job->pass, share, step->loss);
}

static Status validate(void *context, Validation *validation) {
    const Job *job = context;
    return validator_run(job->validator, job->first_ngram_weight, validation);
}

static Status illustrate(void *context, Showcase *showcase) {
    const Job *job = context;
    return validator_illustrate(job->validator, showcase);
}

static Status save_model(void *context, const char *path) {
    const Job *job = context;
    return model_save(&job->model, path);
}

// True if it chose the tokens, which it does only once.
static bool recognise_tokens(Job *job) {
    Recipe *recipe = &job->plan.recipe;
    const ParallelText *text = &job->training_text;
    if (job->plan.revision <= 1 || !recipe_recognise_words(recipe, text))
        return false;
    observer_note(job->observer, "tokens: %s, so --src-tokens %s --tgt-tokens %s (--tokens changes it)",
                  is_correction(&text->source, &text->target) ? "the targets correct their sources"
                                                              : "this is a word list",
                  recipe->source_tokens, recipe->target_tokens);
    return true;
}

// A short list lacks most syllables, but has all their letters.
static Status spell_hangul(Job *job) {
    ModelOptions *model = &job->plan.recipe.model;
    ParallelText *text = &job->training_text;
    if (model->normalize || !is_hangul_word_list(&text->source, &text->target) || !recognise_tokens(job))
        return OK;
    model->normalize = NORMALIZATION_NAMES[NORMALIZE_NFD];
    observer_note(job->observer,
                  "letters: the list has Hangul, so --normalize nfd (--normalize nfc keeps syllables whole)");
    return parallel_text_decompose(text);
}

static Status read_text(Job *job, PairFiles files, ParallelText *text) {
    int normalization = 0;
    TRY(choice_parse("normalize", NORMALIZATION_NAMES, job->plan.recipe.model.normalize, &normalization));
    files.text.normalization = (Normalization)normalization;
    TRY(parallel_text_read(&files, job->observer, text));
    // Before the rest, so that a resumed run, which decomposes as it reads, comes to the same text and hash.
    TRY(text == &job->training_text ? spell_hangul(job) : OK);
    if (!files.layout.first_reading)
        parallel_text_squeeze(text);
    job->text_hash = parallel_text_hash(job->text_hash, text);
    return OK;
}

// The one that the flags ask for.
static Status new_tokenizer(Job *job, Tokenizer **tokenizer) {
    TrainingPlan *plan = &job->plan;
    if (plan->base.tokenizer) {
        *tokenizer = plan->base.tokenizer;
        plan->base.tokenizer = NULL;
        return OK;
    }
    TokenizerOptions options = {
        .kinds = {[SIDE_SOURCE] = (TokenKind)choice_index(TOKEN_KIND_NAMES, plan->recipe.source_tokens),
                  [SIDE_TARGET] = (TokenKind)choice_index(TOKEN_KIND_NAMES, plan->recipe.target_tokens)},
        .vocab = plan->recipe.vocab,
        .spm_path = plan->files.spm,
        .min_count = plan->recipe.subword_min_count,
    };
    return tokenizer_train(options, &job->training_text.source, &job->training_text.target, tokenizer);
}

static Status make_tokenizer(Job *job) {
    const TrainingFiles *files = &job->plan.files;
    const Archive *checkpoint = training_plan_checkpoint(&job->plan);
    if (!checkpoint)
        return new_tokenizer(job, &job->model.tokenizer);
    TRY(tokenizer_from_archive(checkpoint, &job->model.tokenizer));
    if (!files->spm && !files->vocab_from)
        return OK;
    Tokenizer *wanted = NULL;
    TRY(new_tokenizer(job, &wanted));
    bool same = tokenizer_equals(wanted, job->model.tokenizer);
    tokenizer_free(wanted);
    return same ? OK
                : fail(FAULT_INPUT, "cannot resume from %s: its vocabulary is not that of %s %s", checkpoint->path,
                       files->spm ? "--spm" : "--vocab-from", files->spm ? files->spm : files->vocab_from);
}

static size_t count_unknown(Sentence sentence) {
    size_t count = 0;
    for (int i = 0; i < sentence.length; i++)
        count += sentence.ids[i] == TOKEN_UNK;
    return count;
}

static void warn_of_unknown_tokens(const Job *job) {
    const ExampleSet *set = &job->corpus.training;
    size_t unknown = 0, tokens = 0;
    for (int i = 0; i < set->count; i++) {
        unknown += count_unknown(set->examples[i].source) + count_unknown(set->examples[i].target);
        tokens += (size_t)(set->examples[i].source.length + set->examples[i].target.length - 2);
    }
    if (unknown)
        observer_note(job->observer,
                      "warning: %zu of the %zu training tokens are not in the vocabulary, and become <unk>", unknown,
                      tokens);
}

// Leaves alone what is set.
static Status complete_recipe(Job *job, const Recipe *flags) {
    Recipe *recipe = &job->plan.recipe;
    const ParallelText *text = &job->corpus.validation_text;
    default_choice(&recipe->valid_metric, VALID_METRIC_NAMES[valid_metric_for(&text->source, &text->target)]);
    job->facts.examples = job->corpus.training.count;
    job->facts.validation_examples = job->corpus.validation.count;
    job->facts.sizes = (ExampleSizes){job->facts.examples, size_of, job};
    TRY(recipe_cut_batches(recipe, job->facts));
    job->open = *recipe;
    recipe_fit_length(recipe, job->facts);
    job->whole = *recipe;
    return job->plan.config ? recipe_reset_length_defaults(&job->open, flags, job->plan.config, job->facts) : OK;
}

static Status prepare_corpus(Job *job, const Recipe *flags) {
    TrainingPlan *plan = &job->plan;
    bool has_validation = plan->validation.source || plan->validation.table;
    TRY(read_text(job, plan->training, &job->training_text));
    PairFiles validation = plan->validation;
    validation.layout.keeps_ignored = true;
    if (has_validation)
        TRY(read_text(job, validation, &job->validation_text));
    if (training_plan_checkpoint(plan))
        TRY(checkpoint_check_data(training_plan_checkpoint(plan), job->text_hash));
    const LineList *sources = &job->training_text.source, *targets = &job->training_text.target;
    recognise_tokens(job);
    recipe_choose_defaults(&plan->recipe, &job->training_text, plan->origin != NULL, job->observer);
    plan->recipe.model.network.input_feed &= !plan->refuses_input_feed;
    job->facts.pairs = sources->count;
    job->facts.reversible = recipe_may_reverse(&plan->recipe, sources, targets, plan->origin != NULL);
    TRY(make_tokenizer(job));
    TRY(knowledge_learn_text(&job->model, plan, &job->training_text));
    if (plan->recipe.reading != FIRST_READING && is_word_list(line_shape(sources), line_shape(targets)))
        TRY(corpus_find_variants(&job->corpus, &job->training_text, &job->validation_text, job->observer));
    TRY(corpus_build(job->model.tokenizer, &job->training_text, has_validation ? &job->validation_text : NULL,
                     plan->recipe.max_length, job->observer, &job->corpus));
    parallel_text_free(&job->validation_text);
    memory_trim();
    warn_of_unknown_tokens(job);
    TRY(knowledge_learn_examples(&job->model, plan, &job->corpus.training, job->observer));
    return complete_recipe(job, flags);
}

static Status prepare_network(Job *job) {
    TrainingPlan *plan = &job->plan;
    job->model.options = plan->recipe.model;
    job->model.profile = job->corpus.profile;
    if (plan->origin)
        TRY(origin_widen_profile(plan->origin, &job->model.profile));
    if (plan->origin && job->model.ngrams.rows.count)
        TRY(ngram_weight_from_settings(json_object_get(plan->origin, "settings"), &job->model));
    job->first_ngram_weight = job->model.ngram_weight;
    TRY(model_create_network(&job->model, job->ops, true));
    Parameters *parameters = &job->model.network->parameters;
    Status status = plan->base.origin
                        ? archive_load_weights(&plan->base.archive, parameters)
                        : parameters_randomize(parameters, schedule_key(&plan->recipe.schedule, STREAM_WEIGHTS));
    base_model_close(&plan->base);
    return status;
}

// Validation's search takes its share of the device first, and the slices get what is left.
static Status prepare_passes(void *context, char *plan) {
    Job *job = context;
    const Recipe *recipe = &job->plan.recipe;
    const ExampleSet *training = &job->corpus.training, *validation = &job->corpus.validation;
    int batch = schedule_largest_batch(&recipe->schedule);
    job->model_bytes = job->ops->held_bytes;
    ValidMetric metric = (ValidMetric)choice_index(VALID_METRIC_NAMES, recipe->valid_metric);
    TRY(validator_create(&job->model, &job->corpus, &job->pass, metric, &job->validator));
    job->search_bytes = job->ops->held_bytes - job->model_bytes;
    LengthSummary lengths = {.batch_rows = recipe->schedule.cuts.limit};
    lengths_add(&lengths, training->examples, (size_t)training->count);
    TRY(augmenter_create(&job->augmenter, job->model.tokenizer, augmentation_of(recipe, training->count), batch,
                         training->examples, &lengths));
    if (job->augmenter.tokens) // sentences grow
        lengths.batch_rows += lengths.batch_rows / 4;
    lengths_add(&lengths, validation->examples, (size_t)validation->count);
    TRY(sliced_pass_create(job->model.network, lengths, batch, regularisation_of(recipe).consistency != 0, &job->pass));
    job->slice_bytes = job->ops->held_bytes - job->model_bytes - job->search_bytes;

    size_t used = strlen(plan);
    (void)snprintf(plan + used, PLAN_SIZE - used, ", slices of up to %d + %d tokens", job->pass.capacity.source_rows,
                   job->pass.capacity.target_rows);
    return OK;
}

static void release_passes(void *context) {
    Job *job = context;
    validator_free(job->validator);
    job->validator = NULL;
    sliced_pass_release(&job->pass);
    augmenter_release(&job->augmenter);
}

static void describe_plan(void *context) {
    const Job *job = context;
    observer_note(job->observer,
                  "memory: %.0f of %.0f MiB: %.0f for the weights and optimiser, %.0f for validation, %.0f for slices "
                  "of up to %d + %d tokens",
                  mebibytes(job->model_bytes + job->search_bytes + job->slice_bytes), mebibytes(job->ops->memory_bytes),
                  mebibytes(job->model_bytes), mebibytes(job->search_bytes), mebibytes(job->slice_bytes),
                  job->pass.capacity.source_rows, job->pass.capacity.target_rows);
}

static Status store_settings(Job *job) {
    json_object_clear(job->settings);
    json_object_clear(job->config);
    TRY(training_plan_store(&job->plan, job->config));
    return recipe_store(&job->plan.recipe, job->settings);
}

// Until the passes are prepared again, the augmenter has room for no more than the whole run's augmentation.
static Status set_length(void *context, int steps, Schedule *schedule) {
    Job *job = context;
    Recipe *recipe = &job->plan.recipe;
    *recipe = steps == UNSET ? job->whole : job->open;
    schedule_set_length(&recipe->schedule, steps);
    recipe_fit_length(recipe, job->facts);
    *schedule = recipe->schedule;
    Augmentation now = augmentation_of(recipe, job->facts.examples);
    Augmentation most = augmentation_of(&job->whole, job->facts.examples);
    now.split_rate = fminf(now.split_rate, most.split_rate);
    now.reversed_until = min_int(now.reversed_until, most.reversed_until);
    job->augmenter.settings = now;
    return store_settings(job);
}

// Scoring a pair takes a third of a pass forward and backward, and a search about two.
static double validation_work(const Job *job) {
    const Recipe *recipe = &job->plan.recipe;
    int passes = regularisation_of(recipe).consistency != 0 ? 2 : 1;
    return job->facts.validation_examples * (1.0 / 3 + 2 * recipe_searches(recipe)) / passes;
}

static Status announce(Job *job) {
    job->settings = json_object();
    job->config = json_object();
    TRY(store_settings(job));
    observer_note(job->observer, "model: %zu weights, a vocabulary of %d",
                  parameters_count(&job->model.network->parameters), tokenizer_size(job->model.tokenizer));
    return OK;
}

static Status run(Job *job, const TrainingRequest *request) {
    TRY(training_plan_make(request, job->observer, &job->plan));
    TRY(prepare_corpus(job, &request->recipe));
    TRY(prepare_network(job));
    TRY(announce(job));
    StoredTensor attached[MODEL_ATTACHMENTS];
    char smaller[SUGGESTION_BYTES];
    Task task = {
        .context = job,
        .parameters = &job->model.network->parameters,
        .examples = job->corpus.training.count,
        .data_hash = job->text_hash,
        .metric = job->plan.recipe.valid_metric,
        .items = "target tokens",
        .settings = job->settings,
        .config = job->config,
        .origin = job->plan.origin,
        .format_version = recipe_format(job->settings),
        .attachments = model_attach(&job->model, attached),
        .validation_work = validation_work(job),
        .searches = recipe_searches(&job->plan.recipe),
        .smaller_model = job->plan.origin ? NULL : recipe_suggest_smaller(&job->plan.recipe, smaller),
        .size_of = size_of,
        .prepare = prepare_passes,
        .release = release_passes,
        .describe_plan = describe_plan,
        .backward = backward,
        .validate = validate,
        .illustrate = illustrate,
        .save_model = save_model,
    };
    return trainer_run(&task, &(Run){.ops = job->ops,
                                     .ranks = request->ranks,
                                     .request.shares = request->shares,
                                     .observer = job->observer,
                                     .schedule = job->plan.recipe.schedule,
                                     .began = request->began,
                                     .length = {set_length, job},
                                     .folder = job->plan.folder});
}

Status seq2seq_train(Ops *ops, const TrainingRequest *request, Observer *observer) {
    Job job = {.ops = ops, .observer = observer};
    Status status = run(&job, request);
    json_decref(job.settings);
    json_decref(job.config);
    release_passes(&job);
    corpus_free(&job.corpus);
    model_release(&job.model);
    parallel_text_free(&job.training_text);
    parallel_text_free(&job.validation_text);
    training_plan_release(&job.plan);
    return status;
}
