#include "cli/commands.h"
#include "cli/input.h"
#include "cli/training.h"

typedef struct {
    clseq_train_options train;
    ReaderFlags reader;
    TrainingFlags training;
} Arguments;

#define FIELD(field) offsetof(Arguments, train.field)
static const Option FILE_OPTIONS[] = {
    {"src", OPTION_TEXT, FIELD(src), "FILE", "source sentences, one a line; any file may be gzip"},
    {"tgt", OPTION_TEXT, FIELD(tgt), "FILE", "their translations"},
    {"pairs", OPTION_TEXT, FIELD(pairs), "FILE", "a table of both, such as TSV or CSV"},
    {"valid-src", OPTION_TEXT, FIELD(valid_src), "FILE", "validation sources (pairs held out of the corpus)"},
    {"valid-tgt", OPTION_TEXT, FIELD(valid_tgt), "FILE", "their translations"},
    {"valid-pairs", OPTION_TEXT, FIELD(valid_pairs), "FILE", "a table of both"},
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

static const Option OBJECTIVE_OPTIONS[] = {
    {"dropout", OPTION_REAL, FIELD(dropout), "P", "the share of units dropped"},
    {"word-dropout", OPTION_REAL, FIELD(word_dropout), "P", "the share of input tokens hidden"},
    {"subword-dropout", OPTION_REAL, FIELD(subword_dropout), "P", "the share of subwords split in two"},
    {"both-ways", OPTION_REAL, FIELD(both_ways), "P", "the share of the run that also learns target to source"},
    {"consistency", OPTION_REAL, FIELD(consistency), "X", "weight of the divergence between two passes; 0 for one"},
    {"label-smoothing", OPTION_REAL, FIELD(label_smoothing), "P", "the share of each target spread evenly (0.1)"},
    {"valid-metric", OPTION_TEXT, FIELD(valid_metric), "bleu|chrf|exact|loss", "what picks the best model"},
    {0},
};

static Status train(Run *run, void *context) {
    const Arguments *arguments = context;
    clseq_train_options options = arguments->train;
    options.encoding = arguments->reader.encoding;
    options.columns = arguments->reader.columns;
    options.separator = arguments->reader.separator;
    options.header = arguments->reader.header;
    options.quotes = arguments->reader.quotes;
    return train_translation(run, &options);
}

static void init(void *context) {
    Arguments *arguments = context;
    clseq_train_options_init(&arguments->train, sizeof arguments->train);
    training_flags_init(&arguments->training);
}

static Status run(void *context, Console *console) {
    const Arguments *arguments = context;
    return training_run(&arguments->training, (TrainingCommand){train, context, "tokens", "translate"}, console);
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
               {"Objective", OBJECTIVE_OPTIONS, 0},
               TRAINING_GROUPS(offsetof(Arguments, training))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
    .collective = true,
};
