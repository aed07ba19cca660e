// Parallel text, and the training and validation examples that are made of it.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_CORPUS_H
#define CLSEQ_SEQ2SEQ_TRAINING_CORPUS_H

#include "io/table/pairs.h"
#include "seq2seq/model.h"
#include "seq2seq/network/pass.h"
#include "seq2seq/text/sentence_list.h"
#include "train/progress.h"

// All zeros is empty.
typedef struct {
    LineList source, target;
    size_t blank; // pairs left out because a side was blank
} ParallelText;

// Passes on to the observer what the reader assumed.
MUST_CHECK Status parallel_text_read(const PairFiles *files, Observer *observer, ParallelText *text);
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
    TextProfile profile;
} Corpus;

// Leaves out pairs with more than `max_length` tokens on a side. Without `validation` text it holds pairs out.
// Frees the training text as soon as it can. Start from all zeros, and free the corpus even if this fails.
MUST_CHECK Status corpus_build(const Tokenizer *tokenizer, ParallelText *training, const ParallelText *validation,
                               int max_length, Observer *observer, Corpus *corpus);
void corpus_free(Corpus *corpus);

#endif
