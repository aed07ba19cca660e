#include "seq2seq/training.h"

#include "base/random.h"
#include "seq2seq/batches.h"
#include "seq2seq/validator.h"
#include "train/checkpoint.h"
#include "train/trainer.h"

// Each use of the seed has a stream of its own.
typedef enum { STREAM_WEIGHTS, STREAM_BATCHES, STREAM_DROPOUT } Stream;

typedef struct {
    Ops *ops;
    const TrainingRequest *request;
    Observer *observer;
    Recipe recipe;
    RunFolder *folder;
    ParallelText training_text, validation_text;
    uint64_t text_hash;
    Model model;
    Corpus corpus;
    Batches *batches;
    SlicedPass pass;
    Validator *validator;
    json_t *settings;
} Job;

static uint64_t stream_key(const Job *job, Stream stream) {
    return hash_combine((uint64_t)job->recipe.schedule.seed, stream);
}

static Status backward(void *context, int step, Tensor loss, int *tokens) {
    Job *job = context;
    TrainingBatch batch = {.key = hash_combine(stream_key(job, STREAM_DROPOUT), (uint64_t)step),
                           .regularisation = {(float)job->recipe.dropout, (float)job->recipe.smoothing,
                                              (float)job->recipe.word_dropout, (float)job->recipe.consistency}};
    batch.examples = batches_at(job->batches, step, &batch.count);
    return sliced_pass_train(&job->pass, batch, loss, tokens);
}

static Status validate(void *context, Validation *validation) {
    const Job *job = context;
    return validator_run(job->validator, validation);
}

static Status save_model(void *context, const char *path) {
    const Job *job = context;
    return model_save(&job->model, path);
}

static const Archive *checkpoint_of(const Job *job) {
    return job->folder->checkpoint.file ? &job->folder->checkpoint : NULL;
}

static bool has_validation(const TrainingRequest *request) {
    return request->validation.source || request->validation.table;
}

static Status read_text(Job *job, PairFiles files, ParallelText *text) {
    int normalization = 0;
    TRY(choice_parse("normalize", NORMALIZATION_NAMES, job->recipe.model.normalize, &normalization));
    files.text.normalization = (Normalization)normalization;
    TRY(parallel_text_read(&files, job->observer, text));
    job->text_hash = parallel_text_hash(job->text_hash, text);
    return OK;
}

static Status make_tokenizer(Job *job) {
    if (checkpoint_of(job))
        return tokenizer_from_archive(checkpoint_of(job), &job->model.tokenizer);
    TokenizerOptions options = {
        .kinds = {[SIDE_SOURCE] = (TokenKind)choice_index(TOKEN_KIND_NAMES, job->recipe.source_tokens),
                  [SIDE_TARGET] = (TokenKind)choice_index(TOKEN_KIND_NAMES, job->recipe.target_tokens)},
        .vocab = job->recipe.vocab,
        .spm_path = job->request->spm_path,
    };
    return tokenizer_train(options, &job->training_text.source, &job->training_text.target, &job->model.tokenizer);
}

static Status prepare_corpus(Job *job) {
    const TrainingRequest *request = job->request;
    TRY(read_text(job, request->training, &job->training_text));
    if (has_validation(request))
        TRY(read_text(job, request->validation, &job->validation_text));
    if (checkpoint_of(job))
        TRY(checkpoint_check_data(checkpoint_of(job), job->text_hash));
    recipe_choose_defaults(&job->recipe, &job->training_text.source, &job->training_text.target);
    TRY(make_tokenizer(job));
    TRY(corpus_build(job->model.tokenizer, &job->training_text, has_validation(request) ? &job->validation_text : NULL,
                     job->recipe.max_length, job->observer, &job->corpus));
    parallel_text_free(&job->training_text);
    parallel_text_free(&job->validation_text);
    schedule_complete(&job->recipe.schedule, job->corpus.training.count);
    return OK;
}

static Status prepare_model(Job *job) {
    const ExampleSet *training = &job->corpus.training, *validation = &job->corpus.validation;
    int batch = job->recipe.schedule.batch;
    job->model.options = job->recipe.model;
    job->model.profile = job->corpus.profile;
    TRY(model_create_network(&job->model, job->ops, true));
    TRY(parameters_randomize(&job->model.network->parameters, stream_key(job, STREAM_WEIGHTS)));
    TRY(batches_create(training->examples, training->count, batch, stream_key(job, STREAM_BATCHES), &job->batches));
    LengthSummary lengths = {0};
    lengths_add(&lengths, training->examples, (size_t)training->count);
    lengths_add(&lengths, validation->examples, (size_t)validation->count);
    TRY(sliced_pass_create(job->model.network, lengths, batch, job->recipe.consistency != 0, &job->pass));
    return validator_create(&job->model, &job->corpus, &job->pass, &job->validator);
}

static Status announce(Job *job) {
    job->settings = json_object();
    TRY(recipe_store(&job->recipe, job->settings));
    char *flags = settings_as_flags(job->settings);
    if (!flags)
        return fail_memory();
    observer_note(job->observer, "settings: %s", flags);
    free(flags);
    observer_note(job->observer, "model: %zu weights, a vocabulary of %d",
                  parameters_count(&job->model.network->parameters), tokenizer_size(job->model.tokenizer));
    return OK;
}

static Status run(Job *job) {
    const TrainingRequest *request = job->request;
    if (!request->resume)
        TRY(recipe_resolve(&job->recipe, NULL)); // so that a bad flag leaves no folder behind
    TRY(run_folder_open(request->folder, "seq2seq checkpoint", request->resume, &job->folder));
    TRY(recipe_resolve(&job->recipe, checkpoint_of(job)));
    if (request->resume && !checkpoint_of(job))
        observer_note(job->observer, "%s holds no checkpoint, so the run starts from the beginning", request->folder);
    TRY(prepare_corpus(job));
    TRY(prepare_model(job));
    TRY(announce(job));
    StoredTensor tokenizer[TOKENIZER_BLOBS];
    Task task = {
        .context = job,
        .parameters = &job->model.network->parameters,
        .examples = job->corpus.training.count,
        .data_hash = job->text_hash,
        .metric = validator_metric(job->validator),
        .settings = job->settings,
        .attachments = tokenizer_attach(job->model.tokenizer, tokenizer),
        .backward = backward,
        .validate = validate,
        .save_model = save_model,
    };
    return trainer_run(&task, &job->recipe.schedule, job->folder, job->observer);
}

Status seq2seq_train(Ops *ops, const TrainingRequest *request, Observer *observer) {
    Job job = {.ops = ops, .request = request, .observer = observer, .recipe = request->recipe};
    Status status = run(&job);
    json_decref(job.settings);
    validator_free(job.validator);
    sliced_pass_release(&job.pass);
    batches_free(job.batches);
    corpus_free(&job.corpus);
    model_release(&job.model);
    parallel_text_free(&job.training_text);
    parallel_text_free(&job.validation_text);
    run_folder_close(job.folder);
    return status;
}
