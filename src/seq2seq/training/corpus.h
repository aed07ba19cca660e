// Parallel text, and the training and validation examples that are made of it.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_CORPUS_H
#define CLSEQ_SEQ2SEQ_TRAINING_CORPUS_H

#include "io/pairs/pairs.h"
#include "seq2seq/model.h"
#include "seq2seq/network/pass.h"
#include "seq2seq/text/sentence_list.h"
#include "train/progress.h"

// All zeros is empty.
typedef struct {
    LineList source, target;
    LineList ignored;       // see Pair; empty unless the files asked for it, as only those of validation do
    size_t blank, too_long; // pairs left out because a side was so
    PairDirection direction;
} ParallelText;

// Passes on to the observer what the reader assumed.
MUST_CHECK Status parallel_text_read(const PairFiles *files, Observer *observer, ParallelText *text);
// Gives both sides the form that reading with NORMALIZE_NFD does.
MUST_CHECK Status parallel_text_decompose(ParallelText *text);
// Squeezes the spaces of a side that is running text.
void parallel_text_squeeze(ParallelText *text);
// Leaves out pairs that no vocabulary could fit into `max_length` tokens, unless all are such.
void parallel_text_drop_overlong(ParallelText *text, TokenKind source_kind, TokenKind target_kind, int max_length);
// Goes on from `key`, as hash_bytes does.
uint64_t parallel_text_hash(uint64_t key, const ParallelText *text);
void parallel_text_free(ParallelText *text);

typedef struct {
    Example *examples;
    int count;
    SentenceList source, target; // their tokens are what the examples point into, unless those were held out
} ExampleSet;

typedef struct {
    ExampleSet training, validation;
    ParallelText validation_text; // a pair for each validation example
    ParallelText variants;        // training pairs whose targets are references for their sources too
    TextProfile profile;
} Corpus;

// Comes before corpus_build, for a word list that was split by its rows. Where a word has one pronunciation in training
// and another in validation, a model would otherwise seem to get worse as it learns the first.
MUST_CHECK Status corpus_find_variants(Corpus *corpus, const ParallelText *training, const ParallelText *validation,
                                       Observer *observer);

// Leaves out pairs with more than `max_length` tokens on a side. Without `validation` text it holds pairs out.
// Frees the training text as soon as it can. Start from all zeros, and free the corpus even if this fails.
MUST_CHECK Status corpus_build(const Tokenizer *tokenizer, ParallelText *training, const ParallelText *validation,
                               int max_length, Observer *observer, Corpus *corpus);
void corpus_free(Corpus *corpus);

#endif
