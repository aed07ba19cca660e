#include "api/handles.h"
#include "base/clock.h"
#include "seq2seq/training.h"

static const clseq_train_options DEFAULTS = {
    .vocab = CLSEQ_AUTO,
    .max_length = CLSEQ_AUTO,
    .layers = CLSEQ_AUTO,
    .width = CLSEQ_AUTO,
    .batch = CLSEQ_AUTO,
    .epochs = CLSEQ_AUTO,
    .max_steps = CLSEQ_AUTO,
    .warmup = CLSEQ_AUTO,
    .valid_every = CLSEQ_AUTO,
    .patience = CLSEQ_AUTO,
    .save_every = CLSEQ_AUTO,
    .lr = CLSEQ_AUTO,
    .weight_decay = CLSEQ_AUTO,
    .clip = CLSEQ_AUTO,
    .dropout = CLSEQ_AUTO,
    .word_dropout = CLSEQ_AUTO,
    .subword_dropout = CLSEQ_AUTO,
    .both_ways = CLSEQ_AUTO,
    .consistency = CLSEQ_AUTO,
    .label_smoothing = CLSEQ_AUTO,
    .average = CLSEQ_AUTO,
    .seed = CLSEQ_AUTO,
    .minutes = CLSEQ_AUTO,
};

void clseq_train_options_init(clseq_train_options *options, size_t size) {
    options_export(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static Schedule schedule_of(const clseq_train_options *options) {
    return (Schedule){
        .batch = options->batch,
        .epochs = options->epochs,
        .max_steps = options->max_steps,
        .warmup = options->warmup,
        .valid_every = options->valid_every,
        .patience = options->patience,
        .save_every = options->save_every,
        .sync_every = UNSET,
        .rate = options->lr,
        .weight_decay = options->weight_decay,
        .clip = options->clip,
        .average = options->average,
        .seed = options->seed,
        .minutes = options->minutes,
    };
}

static Recipe recipe_of(const clseq_train_options *options, Schedule schedule) {
    return (Recipe){
        .model = {.cell = options->cell,
                  .activation = options->activation,
                  .attention = options->attention,
                  .normalize = options->normalize,
                  .layers = options->layers,
                  .width = options->width,
                  .unidirectional = options->unidirectional,
                  .input_feed = options->input_feed,
                  .residual = options->residual,
                  .layer_norm = options->layer_norm},
        .schedule = schedule,
        .source_tokens = options->src_tokens ? options->src_tokens : options->tokens,
        .target_tokens = options->tgt_tokens ? options->tgt_tokens : options->tokens,
        .valid_metric = options->valid_metric,
        .vocab = options->vocab,
        .max_length = options->max_length,
        .dropout = options->dropout,
        .word_dropout = options->word_dropout,
        .subword_dropout = options->subword_dropout,
        .both_ways = options->both_ways,
        .consistency = options->consistency,
        .smoothing = options->label_smoothing,
    };
}

static TrainingFiles files_of(const clseq_train_options *options) {
    return (TrainingFiles){
        .src = options->src,
        .tgt = options->tgt,
        .pairs = options->pairs,
        .valid_src = options->valid_src,
        .valid_tgt = options->valid_tgt,
        .valid_pairs = options->valid_pairs,
        .encoding = options->encoding,
        .columns = options->columns,
        .separator = options->separator,
        .header = options->header,
        .quotes = options->quotes,
        .spm = options->spm,
        .vocab_from = options->vocab_from,
        .init = options->init,
    };
}

static bool pass_on(void *context, const Progress *progress) {
    static const clseq_event EVENTS[] = {[EVENT_NOTE] = CLSEQ_EVENT_NOTE,
                                         [EVENT_START] = CLSEQ_EVENT_START,
                                         [EVENT_STEP] = CLSEQ_EVENT_STEP,
                                         [EVENT_VALIDATION] = CLSEQ_EVENT_VALIDATION,
                                         [EVENT_END] = CLSEQ_EVENT_END};
    const clseq_train_options *options = context;
    clseq_progress shown = {
        .event = EVENTS[progress->event],
        .note = progress->note,
        .step = progress->step,
        .steps = progress->steps,
        .epoch = progress->epoch,
        .loss = progress->loss,
        .tokens_per_second = progress->items_per_second,
        .seconds_left = progress->seconds_left,
        .valid_metric = progress->metric,
        .valid_step = progress->validation.step,
        .valid_loss = progress->validation.loss,
        .valid_score = progress->validation.score,
        .valid_best = progress->best,
    };
    return options->progress(options->progress_context, &shown);
}

Status train_translation(const Run *run, const clseq_train_options *options) {
    int kind = 0;
    TRY(choice_parse("tokens", TOKEN_KIND_NAMES, options->tokens, &kind));
    TrainingRequest request = {
        .files = files_of(options),
        .config = options->config,
        .folder = run->request.folder,
        .resume = run->request.resume,
        .recipe = recipe_of(options, run->schedule),
        .ranks = run->ranks,
        .shares = run->request.shares,
        .began = run->began,
    };
    return seq2seq_train(run->ops, &request, run->observer);
}

static Status train(Ops *ops, const clseq_train_options *given) {
    clseq_train_options options = DEFAULTS;
    TRY(options_import(&options, sizeof options, given));
    Run run = {.ops = ops,
               .request = {.folder = options.out, .resume = options.resume},
               .observer = &(Observer){.report = options.progress ? pass_on : NULL, .context = &options},
               .schedule = schedule_of(&options),
               .began = clock_seconds()};
    return train_translation(&run, &options);
}

clseq_error *clseq_train(clseq_device *device, const clseq_train_options *options) {
    return error_of(train(ops_of(device), options));
}
