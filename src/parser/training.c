#include "parser/training.h"

#include "parser/validator.h"

#include <math.h>
#include <stdio.h>

enum {
    EPOCHS = 40,
    FEWEST_STEPS = 3000, // for which a small treebank gets more epochs
    MOST_EPOCHS = 200,
    MOST_STEPS = 60000, // for which a large one gets fewer
    SLICE_SLACK = 3,    // a slice has room for this many average batches
};

typedef struct {
    const Schedule *schedule;
    ParserModel model;
    Treebank treebank, validation;
    ParserCorpus corpus;
    ParserValidator validator;
    ParserPass pass;
    ParserExample *batch;
} Training;

static void default_schedule(Schedule *schedule, int sentences) {
    default_int(&schedule->batch, sentences < 2000 ? 16 : sentences < 8000 ? 32 : 64);
    default_real(&schedule->rate, 2e-3);
    default_real(&schedule->weight_decay, 0.05);
    default_real(&schedule->average, 0.998);
    if (schedule->max_steps != UNSET)
        return;
    int steps = schedule_steps_per_epoch(schedule, sentences);
    int epochs = max_int(min_int(EPOCHS, divide_up(MOST_STEPS, steps)), FEWEST_STEPS / steps);
    default_int(&schedule->epochs, min_int(epochs, MOST_EPOCHS));
}

static Status read_treebanks(Training *training, const ParserRequest *request, Observer *observer) {
    TRY(treebank_read(request->train, request->encoding, &training->treebank));
    if (request->valid)
        return treebank_read(request->valid, request->encoding, &training->validation);
    TRY(treebank_hold_out(&training->treebank, &training->validation));
    if (training->validation.count)
        observer_note(observer, "without --valid, %zu sentences are held out", training->validation.count);
    else
        observer_note(observer, "warning: too few sentences to hold any out, so validation uses the training set");
    return OK;
}

static Status encode(Training *training, const ParserRequest *request) {
    ParserModel *model = &training->model;
    TransitionSystem system = parser_system(&model->options);
    Status status = parser_vocabulary_learn(&model->vocabulary, &training->treebank, parser_inputs(&model->options));
    if (!status)
        status = parser_corpus_encode(&training->treebank, &model->vocabulary, &training->corpus);
    if (!status)
        status = parser_corpus_add_gold(&training->treebank, &model->vocabulary, system, true, &training->corpus);
    TRY(status_prefix(status, "%s", request->train));
    TRY(parser_actions_complete(&model->vocabulary, system));
    const Treebank *validation = training->validation.count ? &training->validation : &training->treebank;
    return status_prefix(parser_validator_create(&training->validator, validation, model), "%s",
                         request->valid ? request->valid : request->train);
}

static void describe_data(const Training *training, Observer *observer) {
    const ParserCorpus *corpus = &training->corpus;
    observer_note(observer, "treebank: %d sentences of %zu words, %d actions; %d sentences for validation",
                  corpus->count, corpus->words, parser_action_count(&training->model) - 1,
                  training->validator.corpus.count);
    observer_note(observer, "non-projective trees: %d, made projective by lifting %d arc%s", corpus->lifted_trees,
                  corpus->lifted_arcs, corpus->lifted_arcs == 1 ? "" : "s");
    if (!training->model.options.no_tags && corpus->untagged_words > corpus->words / 2)
        observer_note(observer, "warning: most words have no UPOS tag; --no-tags leaves tags out");
}

static ExampleSize size_of(void *context, int example) {
    const Training *training = context;
    return (ExampleSize){.items = training->corpus.examples[example].length};
}

static int batch_size(const Training *training) {
    return min_int(training->schedule->batch, training->corpus.count);
}

static double average_batch_words(const Training *training) {
    return (double)training->corpus.words / training->corpus.count * batch_size(training);
}

// The pass takes the largest slices that leave room for validation's decoder.
static Status plan_memory(Training *training, SliceCapacity wanted, int longest) {
    for (;;) {
        TRY(parser_pass_create(&training->pass, &training->model, wanted, longest));
        Status status = parser_decoder_reserve(&training->validator.decoder, &training->validator.corpus);
        bool over_budget = status && status_fault(status) == FAULT_MEMORY && !training->pass.pool.ops->refused_bytes;
        if (!over_budget || training->pass.capacity.rows == longest + 1)
            return status;
        status_free(status);
        wanted.rows = training->pass.capacity.rows / 2;
        parser_pass_release(&training->pass);
    }
}

static Status prepare(void *context, char *plan) {
    Training *training = context;
    int batch = batch_size(training), longest = max_int(training->corpus.longest, training->validator.corpus.longest);
    double rows = fmin(SLICE_SLACK * (average_batch_words(training) + batch), (double)batch * (longest + 1));
    TRY(ALLOCATE(training->batch, batch));
    // Validation fills the rows with more sentences than a small batch has.
    SliceCapacity wanted = {max_int(batch, PARSING_BATCH / 8), (int)fmin(rows, 1 << 16)};
    TRY(plan_memory(training, wanted, longest));
    size_t used = strlen(plan);
    (void)snprintf(plan + used, PLAN_SIZE - used, ", slices of %d rows", training->pass.capacity.rows);
    return parser_validator_prepare(&training->validator);
}

static void release(void *context) {
    Training *training = context;
    free(training->batch);
    training->batch = NULL;
    parser_pass_release(&training->pass);
    training->pass = (ParserPass){0};
    parser_decoder_release(&training->validator.decoder);
    pool_release(&training->validator.pool);
}

// A batch holds sentences of one length, so the mean over its own words would let short sentences count for far more
// than long ones. The words of an average batch give every word the same weight.
static Status backward(void *context, const Step *step) {
    Training *training = context;
    const ParserOptions *options = &training->model.options;
    double words = average_batch_words(training) * step->batch_part;
    for (int i = 0; i < step->count; i++)
        training->batch[i] = training->corpus.examples[step->examples[i]];
    parser_pass_run(&training->pass, (ParserWork){.examples = training->batch,
                                                  .count = step->count,
                                                  .loss = step->loss,
                                                  .gradient_scale = (float)(1 / words),
                                                  .dropout = {(uint32_t)step->key, (float)options->dropout,
                                                              .first_example = step->first},
                                                  .word_dropout = (float)options->word_dropout,
                                                  .watch = step->watch});
    return ops_status(training->pass.pool.ops);
}

static Status validate(void *context, Validation *validation) {
    Training *training = context;
    return parser_validator_run(&training->validator, &training->pass, validation);
}

static Status illustrate(void *context, Showcase *showcase) {
    return parser_validator_show(&((const Training *)context)->validator, showcase);
}

static Status save_model(void *context, const char *path) {
    return parser_model_save(&((const Training *)context)->model, path);
}

static Status train(Training *training, Run *run, const ParserRequest *request) {
    ParserModel *model = &training->model;
    if (!request->train)
        return fail(FAULT_INPUT, "name a treebank in CoNLL-U with --train");
    model->options = request->options;
    TRY(run_open(run, "parser checkpoint", PARSER_SETTINGS, &model->options));
    settings_default(PARSER_SETTINGS, &model->options);
    TRY(read_treebanks(training, request, run->observer));
    TRY(encode(training, request));
    describe_data(training, run->observer);
    default_schedule(&run->schedule, training->corpus.count);
    TRY(parser_model_allocate(model, run->ops, true));
    TRY(parameters_randomize(&model->parameters, run_weights_seed(run)));

    StoredTensor attached[PARSER_ATTACHMENTS];
    Task task = {.context = training,
                 .parameters = &model->parameters,
                 .examples = training->corpus.count,
                 .data_hash = treebank_hash(treebank_hash(0, &training->treebank), &training->validation),
                 .metric = "las",
                 .items = "words",
                 .attachments = parser_vocabulary_attach(&model->vocabulary, attached),
                 .validation_work = training->validator.corpus.count, // a pass forward, and a parse
                 .size_of = size_of,
                 .prepare = prepare,
                 .release = release,
                 .backward = backward,
                 .validate = validate,
                 .illustrate = illustrate,
                 .save_model = save_model};
    return run_train(run, task, training->validator.corpus.count);
}

Status parser_train(Run *run, const ParserRequest *request) {
    Training *training;
    TRY(ALLOCATE(training, 1));
    training->schedule = &run->schedule;
    Status status = train(training, run, request);
    release(training);
    parser_validator_release(&training->validator);
    parser_corpus_free(&training->corpus);
    treebank_free(&training->treebank);
    treebank_free(&training->validation);
    parser_model_release(&training->model);
    free(training);
    return status;
}
