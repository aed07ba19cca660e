// Judges a parser during training: the loss of the gold moves, and the LAS of its own.
#ifndef CLSEQ_PARSER_VALIDATOR_H
#define CLSEQ_PARSER_VALIDATOR_H

#include "parser/decoder.h"
#include "parser/pass.h"
#include "report/page.h"
#include "train/progress.h"

// All zeros is empty.
typedef struct {
    const Treebank *treebank;
    ParserCorpus corpus;
    ParserDecoder decoder;
    Arc *arcs;
    Pool pool;
    Tensor loss;
} ParserValidator;

// Borrows the treebank and the model, whose vocabulary is complete. Release the validator even if this fails.
MUST_CHECK Status parser_validator_create(ParserValidator *validator, const Treebank *treebank, ParserModel *model);
// Takes the device's memory.
MUST_CHECK Status parser_validator_prepare(ParserValidator *validator);
MUST_CHECK Status parser_validator_run(ParserValidator *validator, ParserPass *pass, Validation *validation);
// One sentence of the last run.
MUST_CHECK Status parser_validator_show(const ParserValidator *validator, Showcase *showcase);
void parser_validator_release(ParserValidator *validator);

#endif
