// Every setting that shapes the result of training a translation model, and their defaults.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_RECIPE_H
#define CLSEQ_SEQ2SEQ_TRAINING_RECIPE_H

#include "seq2seq/model.h"
#include "seq2seq/training/corpus.h"
#include "seq2seq/training/validator_metric.h"
#include "train/schedule.h"

enum { FIRST_READING = 1 };

// clang-format off
#define RECIPE_ROWS(ROW)                                                                                               \
    ROW(CHOICE, source_tokens, src_tokens, "src-tokens", NULL, "the same for the source alone",                        \
        .choices = TOKEN_KIND_NAMES, .fallback = "subword", .quiet = true)                                             \
    ROW(CHOICE, target_tokens, tgt_tokens, "tgt-tokens", NULL, "the same for the target alone",                        \
        .choices = TOKEN_KIND_NAMES, .fallback = "subword", .quiet = true)                                             \
    ROW(INT, vocab, vocab, "vocab", "N", "the most tokens in the vocabulary", RANGE(TOKEN_EOS + 2, VOCAB_LIMIT))       \
    ROW(INT, subword_min_count, subword_min_count, "subword-min-count", "N",                                           \
        "learn subwords only from words as frequent as this", RANGE(1, 1e6), .fallback = "1", .before = "1",           \
        .since = 2)                                                                                                    \
    ROW(INT, max_length, max_length, "max-length", "N", "skip pairs with more tokens on a side",                       \
        RANGE(1, SENTENCE_LIMIT / 2.0 - 1))                                                                            \
    ROW(INT, batch_tokens, batch_tokens, "batch-tokens", "N", "padded tokens in an update, in place of --batch",       \
        RANGE(0, 1 << 24), .before = "0", .since = 2, .format = 2)                                                     \
    ROW(REAL, dropout, dropout, "dropout", "P", "the share of units dropped", RANGE(0, 0.99))                          \
    ROW(REAL, word_dropout, word_dropout, "word-dropout", "P", "the share of input tokens hidden", RANGE(0, 0.99))     \
    ROW(REAL, subword_dropout, subword_dropout, "subword-dropout", "P", "the share of subwords split in two",          \
        RANGE(0, 0.5), .before = "0")                                                                                  \
    ROW(REAL, both_ways, both_ways, "both-ways", "P", "the share of the run that also learns target to source",        \
        RANGE(0, 1), .before = "0")                                                                                    \
    ROW(REAL, synthetic, synthetic, "synthetic", "P", "the share of rows shown with other letters in their stem",      \
        RANGE(0, 1), .before = "0", .since = 2, .format = 2)                                                           \
    ROW(REAL, spliced, spliced, "spliced", "P", "the share of rows shown with the end of another row",                 \
        RANGE(0, 1), .before = "0", .since = 2, .format = 2)                                                           \
    ROW(REAL, consistency, consistency, "consistency", "X", "weight of the divergence between two passes; 0 for one",  \
        RANGE(0, 100))                                                                                                 \
    ROW(REAL, smoothing, label_smoothing, "label-smoothing", "P", "the share of each target spread evenly",            \
        RANGE(0, 0.99), .fallback = "0.1")                                                                             \
    ROW(CHOICE, letter_ngrams, letter_ngrams, "letter-ngrams", NULL,                                                   \
        "rerank by letters' sounds (on a long word list)", .choices = NO_OR_YES, .before = "no", .since = 2,           \
        .format = 2)                                                                                                   \
    ROW(CHOICE, valid_metric, valid_metric, "valid-metric", NULL, "what picks the best model",                         \
        .choices = VALID_METRIC_NAMES)                                                                                 \
    ROW(INT, reading, reading, "reading", "N", "the rules for reading the corpus; 1 for those of clseq 0.1",           \
        RANGE(FIRST_READING, 2), .fallback = "2", .before = "1", .since = 2)
// clang-format on

// Any field may be unset until recipe_choose_defaults. With `batch_tokens` above 0, the schedule's `batch` stays so.
typedef struct {
    ModelOptions model;
    Schedule schedule;
    RECIPE_ROWS(SETTING_FIELD)
} Recipe;

extern const Setting RECIPE_SETTINGS[]; // all but the model's and the schedule's

Recipe recipe_unset(void);
// NULL if a recipe has no such setting.
const Setting *recipe_find(const char *key);
bool recipe_is_set(const Recipe *recipe, const char *key);
bool recipe_has_ngrams(const Recipe *recipe);
// Whether validation translates, as well as scores.
bool recipe_searches(const Recipe *recipe);
// --tokens: the kind of each side that has none. It may be NULL.
MUST_CHECK Status recipe_set_tokens(Recipe *recipe, const char *kind);
// Fills what is unset from an object of settings.
MUST_CHECK Status recipe_inherit(Recipe *recipe, const json_t *saved);
// The same, and refuses what differs from them, unless a resumed run may change it.
MUST_CHECK Status recipe_require(Recipe *recipe, const json_t *saved);
// The same for the settings of a checkpoint or of a model. One that these lack is as it was before it came.
MUST_CHECK Status recipe_follow_checkpoint(Recipe *recipe, const json_t *saved);
MUST_CHECK Status recipe_follow_model(Recipe *recipe, const json_t *saved);
// Fills what is unset, and came after that revision of configs, as it was before it came.
void recipe_assume_revision(Recipe *recipe, int revision);
// Checks all that is set.
MUST_CHECK Status recipe_check(const Recipe *recipe);
// Gives a word list letters or phones as its tokens, unless something about tokens is set. True if it did.
bool recipe_recognise_words(Recipe *recipe, const ParallelText *text);
// Fits what is unset to the training text, from which it first drops the pairs that are surely too long.
// Leaves to recipe_fit_length what follows from the number of steps.
// `tuning` takes a lower rate and a shorter run, for a model that is trained already.
void recipe_choose_defaults(Recipe *recipe, ParallelText *text, bool tuning, Observer *observer);
// These two come after it. Whether learning from targets to sources could help.
bool recipe_may_reverse(const Recipe *recipe, const LineList *sources, const LineList *targets, bool tuning);
void recipe_choose_augmentation(Recipe *recipe, size_t pairs, bool reversible);
// Writes the flags of a small model of the same kind, and returns them; or NULL if the recipe's is that small.
enum { SUGGESTION_BYTES = 128 };
const char *recipe_suggest_smaller(const Recipe *recipe, char flags[SUGGESTION_BYTES]);
MUST_CHECK Status recipe_store(const Recipe *recipe, json_t *object);
// The format version of a checkpoint with the settings that recipe_store gave.
int recipe_format(const json_t *settings);

#endif
