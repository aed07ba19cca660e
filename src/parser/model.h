// A parser's settings, vocabulary and weights, and its file.
#ifndef CLSEQ_PARSER_MODEL_H
#define CLSEQ_PARSER_MODEL_H

#include "nn/embedding.h"
#include "nn/lstm.h"
#include "parser/vocabulary.h"
#include "store/settings.h"

typedef struct {
    const char *system, *tokens;
    bool no_tags;
    int embedding;                     // the word's width; each other feature has a quarter of it
    int encoder_layers, encoder_width; // each way
    int layers, width;                 // of the stack, the buffer and the history
    int hidden;
    double dropout, word_dropout;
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
