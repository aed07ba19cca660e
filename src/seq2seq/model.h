// A translation model with all that it needs to work on text, and its file.
#ifndef CLSEQ_SEQ2SEQ_MODEL_H
#define CLSEQ_SEQ2SEQ_MODEL_H

#include "io/text/lines.h"
#include "io/tokenizer/tokenizer.h"
#include "seq2seq/network/network.h"
#include "seq2seq/network/settings.h"
#include "seq2seq/ngrams/letter_ngrams.h"
#include "seq2seq/text/habits.h"
#include "store/archive.h"
#include "store/settings.h"

enum {
    SENTENCE_LIMIT = 8192, // tokens that the network is given or writes at once
    LENGTH_ALLOWANCE = 10, // see TextProfile.length_ratio
};

// clang-format off
#define MODEL_ROWS(ROW)                                                                                                \
    ROW(CHOICE, normalize, normalize, "normalize", NULL, "the Unicode form that the model sees",                       \
        .choices = NORMALIZATION_NAMES, .fallback = "nfc")
// clang-format on

// What the user chooses, and a model file keeps.
typedef struct {
    NetworkOptions network;
    MODEL_ROWS(SETTING_FIELD)
} ModelOptions;

extern const Setting MODEL_SETTINGS[]; // all but the network's

// What the training text was like. Lengths are in tokens, EOS included.
typedef struct {
    int longest_source;
    double length_ratio; // a translation is cut at length_ratio * its source's length + LENGTH_ALLOWANCE
    bool tagged;         // sources hold tags, each after a tab
} TextProfile;

typedef struct {
    ModelOptions options;
    TextProfile profile;
    Lexicon lexicon;
    Habits habits;
    LetterNgrams ngrams;
    double ngram_weight; // of their doubt, against the network's log-probability. At 0 a model file omits them
    Tokenizer *tokenizer;
    Network *network;
} Model;

// Checks the options that are set, each alone and together.
MUST_CHECK Status model_options_check(const ModelOptions *options);
// Gives a model that has its options and tokeniser a network, with weights of zero.
MUST_CHECK Status model_create_network(Model *model, Ops *ops, bool trainable);
// Frees the parts, not the struct.
void model_release(Model *model);

MUST_CHECK Status model_save(const Model *model, const char *path);
// `path` is a model file or a run folder. After a failure there is nothing to release.
MUST_CHECK Status model_load(Ops *ops, const char *path, bool trainable, Model *model);
// A JSON object of what a model file holds. Needs no device.
MUST_CHECK Status model_describe(const char *path, json_t **description);

// The tokeniser, lexicon, habits and n-grams as tensors of an archive. The tensors borrow from the model.
enum { MODEL_ATTACHMENTS = TOKENIZER_BLOBS + LEXICON_TENSORS + HABIT_TENSORS + NGRAM_TENSORS };
Attachments model_attach(const Model *model, StoredTensor tensors[MODEL_ATTACHMENTS]);

// The parts of a saved model, one at a time. Close the archive even if opening fails.
MUST_CHECK Status model_archive_open(const char *path, Archive *archive);
MUST_CHECK Status profile_from_settings(const json_t *settings, TextProfile *profile);
MUST_CHECK Status ngram_weight_from_settings(const json_t *settings, Model *model);
MUST_CHECK Status tokenizer_from_archive(const Archive *archive, Tokenizer **tokenizer);

#endif
