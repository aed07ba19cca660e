// A parser's settings, vocabulary and weights, and its file.
#ifndef CLSEQ_PARSER_MODEL_H
#define CLSEQ_PARSER_MODEL_H

#include "nn/embedding.h"
#include "nn/lstm.h"
#include "parser/vocabulary.h"
#include "store/settings.h"

// clang-format off
#define PARSER_ROWS(ROW)                                                                                               \
    ROW(CHOICE, system, "system", NULL, "the transition system", .choices = SYSTEM_NAMES, .fallback = "arc-hybrid")    \
    ROW(CHOICE, tokens, "tokens", NULL, "a word with its affixes, as characters, or alone",                            \
        .choices = TOKEN_KIND_NAMES, .fallback = "subword")                                                            \
    ROW(FLAG, no_tags, "no-tags", NULL, "do not read the UPOS column")                                                 \
    ROW(INT, embedding, "embedding", "N", "a word's width; other features get a quarter", RANGE(4, WIDEST),            \
        .fallback = "128")                                                                                             \
    ROW(INT, encoder_layers, "encoder-layers", "N", "of the two-way LSTM over the words", RANGE(1, MOST_LAYERS),       \
        .fallback = "2")                                                                                               \
    ROW(INT, encoder_width, "encoder-width", "N", "its units each way", RANGE(1, WIDEST), .fallback = "256")           \
    ROW(INT, layers, "layers", "N", "of the stack, the buffer and the history", RANGE(1, MOST_LAYERS),                 \
        .fallback = "2")                                                                                               \
    ROW(INT, width, "width", "N", "their units", RANGE(1, WIDEST), .fallback = "200")                                  \
    ROW(INT, hidden, "hidden", "N", "units of the ReLU layer", RANGE(1, WIDEST), .fallback = "256")                    \
    ROW(REAL, dropout, "dropout", "P", "after every layer", RANGE(0, 0.99), .fallback = "0.33")                        \
    ROW(REAL, word_dropout, "word-dropout", "P", "the share of words trained as unknown", RANGE(0, 1),                 \
        .fallback = "0.2")
// clang-format on

typedef struct {
    PARSER_ROWS(SETTING_FIELD)
} ParserOptions;

extern const Setting PARSER_SETTINGS[];

// All zeros is empty. Must not move once it has weights.
typedef struct {
    ParserOptions options;
    ParserVocabulary vocabulary;
    Parameters parameters;
    Embedding features[FEATURES], actions;
    Embedding characters; // this and the next two only where the model reads characters
    RecurrentStack speller;
    const Parameter *spelling;
    RecurrentStack encoder, buffer, stack, history;
    const Parameter *terms[STATE_TERMS], *hidden_bias; // the ReLU layer, by the input that each part reads
    const Parameter *output, *output_bias;
} ParserModel;

TransitionSystem parser_system(const ParserOptions *options);
ParserInputs parser_inputs(const ParserOptions *options);
static inline int parser_action_count(const ParserModel *model) {
    return (int)model->vocabulary.actions.strings.count;
}

// Declares and allocates the weights, once the options and the vocabulary are complete.
MUST_CHECK Status parser_model_allocate(ParserModel *model, Ops *ops, bool trainable);
MUST_CHECK Status parser_model_save(const ParserModel *model, const char *path);
// Release the model even if this fails.
MUST_CHECK Status parser_model_load(ParserModel *model, Ops *ops, const char *path);
void parser_model_release(ParserModel *model);

#endif
