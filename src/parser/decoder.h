// Greedy parsing of many sentences at once. The device makes every move, and the host reads them all at the end.
#ifndef CLSEQ_PARSER_DECODER_H
#define CLSEQ_PARSER_DECODER_H

#include "parser/words.h"

enum { PARSING_BATCH = 512 };

// Start from the first two fields.
typedef struct {
    const ParserModel *model;
    int batch; // the most sentences at once
    Pool pool;
    SliceCapacity capacity;
    int wanted_rows;
    Tables tables;
    WordNetwork words;
    LstmMemory stack_memory, history_memory;
    Tensor pushed, embedded_actions, actions, sources; // a step for each move
    Tensor hidden, logits, fronts;                     // of one move
} ParserDecoder;

// Takes the memory for a corpus, unless the decoder has it already.
MUST_CHECK Status parser_decoder_reserve(ParserDecoder *decoder, const ParserCorpus *corpus);
// Sets an arc for each word of a sorted corpus, in the treebank's order. The labels belong to the model.
MUST_CHECK Status parser_decode(ParserDecoder *decoder, const ParserCorpus *corpus, Arc *arcs);
void parser_decoder_release(ParserDecoder *decoder);

#endif
