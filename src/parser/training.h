// Trains a parser on a treebank.
#ifndef CLSEQ_PARSER_TRAINING_H
#define CLSEQ_PARSER_TRAINING_H

#include "parser/model.h"
#include "train/run.h"

typedef struct {
    const char *train, *valid; // without `valid`, sentences are held out
    const char *encoding;
    ParserOptions options; // what is unset gets its default
} ParserRequest;

MUST_CHECK Status parser_train(Run *run, const ParserRequest *request);

#endif
