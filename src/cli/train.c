#include "base/clock.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/progress_line.h"
#include "cli/workspace.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    clseq_train_options train;
    ReaderFlags reader;
    clseq_device_options device;
} Arguments;

#define FIELD(field) offsetof(Arguments, train.field)
static const Option FILE_OPTIONS[] = {
    {"src", OPTION_TEXT, FIELD(src), "FILE", "source sentences, one a line; any file may be gzip"},
    {"tgt", OPTION_TEXT, FIELD(tgt), "FILE", "their translations"},
    {"pairs", OPTION_TEXT, FIELD(pairs), "FILE", "a table of both, such as TSV or CSV"},
    {"valid-src", OPTION_TEXT, FIELD(valid_src), "FILE", "validation sources (pairs held out of the corpus)"},
    {"valid-tgt", OPTION_TEXT, FIELD(valid_tgt), "FILE", "their translations"},
    {"valid-pairs", OPTION_TEXT, FIELD(valid_pairs), "FILE", "a table of both"},
    {"out", OPTION_TEXT, FIELD(out), "DIR", "the run folder: model, checkpoint, settings and log"},
    {"resume", OPTION_FLAG, FIELD(resume), NULL, "go on with the run in that folder, its corpus and settings"},
    {"config", OPTION_TEXT, FIELD(config), "FILE", "a run folder or its config.json, for the flags not given here"},
    {"init", OPTION_TEXT, FIELD(init), "M", "fine-tune this model, with its vocabulary and architecture"},
    {0},
};

static const Option TOKEN_OPTIONS[] = {
    {"tokens", OPTION_TEXT, FIELD(tokens), "subword|char|word", "what text is cut into (subword)"},
    {"src-tokens", OPTION_TEXT, FIELD(src_tokens), "subword|char|word", "the same for the source alone"},
    {"tgt-tokens", OPTION_TEXT, FIELD(tgt_tokens), "subword|char|word", "the same for the target alone"},
    {"vocab", OPTION_COUNT, FIELD(vocab), "N", "the most tokens in the vocabulary"},
    {"spm", OPTION_TEXT, FIELD(spm), "FILE", "a SentencePiece model to use instead of training one"},
    {"vocab-from", OPTION_TEXT, FIELD(vocab_from), "M", "take this model's vocabulary, as an ensemble needs"},
    {"normalize", OPTION_TEXT, FIELD(normalize), "nfc|nfd|none", "the Unicode form that the model sees (nfc)"},
    {"max-length", OPTION_COUNT, FIELD(max_length), "N", "skip pairs with more tokens on a side"},
    {0},
};

static const Option MODEL_OPTIONS[] = {
    {"cell", OPTION_TEXT, FIELD(cell), "lstm|gru|rnn", "the recurrent cell (lstm)"},
    {"activation", OPTION_TEXT, FIELD(activation), "tanh|relu|sigmoid", "of an rnn cell (tanh)"},
    {"layers", OPTION_COUNT, FIELD(layers), "N", "in the encoder and in the decoder, 1 to 8"},
    {"width", OPTION_COUNT, FIELD(width), "N", "of embeddings and states; even"},
    {"unidirectional", OPTION_FLAG, FIELD(unidirectional), NULL, "read the source forwards only"},
    {"attention", OPTION_TEXT, FIELD(attention), "general|dot|additive|none", "how the source is weighed (general)"},
    {"input-feed", OPTION_FLAG, FIELD(input_feed), NULL, "feed each step's attention output into the next"},
    {"residual", OPTION_FLAG, FIELD(residual), NULL, "add each upper layer's input to its output, for deep stacks"},
    {"layer-norm", OPTION_FLAG, FIELD(layer_norm), NULL, "normalise each layer's output, for deep stacks"},
    {0},
};

static const Option TRAINING_OPTIONS[] = {
    {"batch", OPTION_COUNT, FIELD(batch), "N", "sentences in an update"},
    {"epochs", OPTION_COUNT, FIELD(epochs), "N", "passes over the corpus"},
    {"max-steps", OPTION_COUNT, FIELD(max_steps), "N", "the most updates"},
    {"lr", OPTION_REAL, FIELD(lr), "X", "the peak learning rate, which then falls linearly"},
    {"warmup", OPTION_COUNT, FIELD(warmup), "N", "steps up to the peak"},
    {"weight-decay", OPTION_REAL, FIELD(weight_decay), "X", "of AdamW (0.1)"},
    {"clip", OPTION_REAL, FIELD(clip), "X", "the largest gradient norm; 0 for no limit (1)"},
    {"dropout", OPTION_REAL, FIELD(dropout), "P", "the share of units dropped"},
    {"word-dropout", OPTION_REAL, FIELD(word_dropout), "P", "the share of input tokens hidden (0)"},
    {"consistency", OPTION_REAL, FIELD(consistency), "X", "weight of the divergence between two passes; 0 for one"},
    {"label-smoothing", OPTION_REAL, FIELD(label_smoothing), "P", "the share of each target spread evenly (0.1)"},
    {"average", OPTION_REAL, FIELD(average), "X", "decay of the weights' moving average; 0 for none (0.998)"},
    {"valid-metric", OPTION_TEXT, FIELD(valid_metric), "bleu|chrf|exact|loss", "what picks the best model"},
    {"valid-every", OPTION_COUNT, FIELD(valid_every), "N", "steps between validations"},
    {"patience", OPTION_COUNT, FIELD(patience), "N", "stop after N validations without progress; 0 never (10)"},
    {"save-every", OPTION_COUNT, FIELD(save_every), "N", "steps between checkpoints (every two minutes)"},
    {"seed", OPTION_INT64, FIELD(seed), "N", "of the weights, batches and dropout (1)"},
    {0},
};

// A signal handler can reach nothing but a global. It may run on a thread of the driver.
static atomic_bool interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

// A second Ctrl-C ends the program at once. SIGTERM is often sent twice, so it stays caught.
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

typedef struct {
    Workspace workspace;
    ProgressLine line;
    bool started, stopping, complete;
} Job;

static bool on_progress(void *context, const clseq_progress *progress) {
    Job *job = context;
    // Until here there is nothing to save, so signals have their usual effect.
    if (progress->event == CLSEQ_EVENT_START) {
        job->started = true;
        workspace_announce(&job->workspace);
        catch_signals();
    }
    job->complete |= progress->event == CLSEQ_EVENT_END;
    progress_line_show(&job->line, progress);
    if (interrupted && !job->stopping && !job->complete) {
        job->stopping = true;
        progress_line_clear(&job->line);
        tell("stopping: saving a checkpoint");
    }
    return !job->stopping;
}

static void print_quoted(FILE *file, const char *word) {
    if (*word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%")]) {
        fputs(word, file);
        return;
    }
    fputc('\'', file);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", file);
        else
            fputc(*word, file);
    fputc('\'', file);
}

static void tell_resume_command(char *const *argv, bool has_flag) {
    fputs("to go on from the checkpoint:", stderr);
    for (; *argv; argv++) {
        fputc(' ', stderr);
        print_quoted(stderr, *argv);
    }
    fputs(has_flag ? "\n" : " --resume\n", stderr);
}

static Status train(Job *job, const Arguments *arguments, const Console *console) {
    clseq_train_options options = arguments->train;
    options.encoding = arguments->reader.encoding;
    options.columns = arguments->reader.columns;
    options.separator = arguments->reader.separator;
    options.header = arguments->reader.header;
    options.quotes = arguments->reader.quotes;
    options.progress = on_progress;
    options.progress_context = job;
    double began = clock_seconds();
    TRY(workspace_open(arguments->device, &job->workspace));
    Status status = status_of(clseq_train(job->workspace.device, &options));
    progress_line_clear(&job->line);
    if (job->started && !job->complete && (!status || status_fault(status) != FAULT_COMPUTE))
        tell_resume_command(console->argv, options.resume);
    TRY(status);
    if (!job->complete)
        return fail(FAULT_SYSTEM, "training was interrupted, and its checkpoint is saved");
    tell("done in %.1f s; to use the model: clseq translate --model %s", clock_seconds() - began, options.out);
    return OK;
}

static void init(void *arguments) {
    clseq_train_options_init(&((Arguments *)arguments)->train, sizeof(clseq_train_options));
}

static Status run(void *arguments, Console *console) {
    Job job = {.line = progress_line_start()};
    Status status = train(&job, arguments, console);
    workspace_close(&job.workspace);
    return status;
}

const Command TRAIN_COMMAND = {
    .name = "train",
    .summary = "Train a translation model on raw parallel text",
    .usage = "(--src FILE --tgt FILE | --pairs FILE) --out DIR [OPTIONS]\n\n"
             "A default that is not in brackets follows from the corpus. A run starts by printing them all.",
    .groups = {{"Files", FILE_OPTIONS, 0},
               {"Reading", READER_OPTIONS, offsetof(Arguments, reader)},
               {"Tokens", TOKEN_OPTIONS, 0},
               {"Model", MODEL_OPTIONS, 0},
               {"Training", TRAINING_OPTIONS, 0},
               {"Device", DEVICE_OPTIONS, offsetof(Arguments, device)}},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
};
