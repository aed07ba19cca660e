// The loss of the gold moves, and its gradient.
#ifndef CLSEQ_PARSER_PASS_H
#define CLSEQ_PARSER_PASS_H

#include "parser/gold_tables.h"
#include "parser/words.h"

// All zeros is empty.
typedef struct {
    const ParserModel *model;
    Pool pool;
    SliceCapacity capacity;
    Tables tables;
    int32_t *scratch;
    WordNetwork words;
    LstmMemory stack_memory, history_memory;
    Tensor masks;   // for each set of legal moves, what rules out the other actions
    Tensor actions; // embedded; backward overwrites them with their gradient
    Tensor hidden, d_hidden, logits, losses;
} ParserPass;

typedef struct {
    const ParserExample *examples;
    int count;
    Tensor loss;          // f32 [1, 1], gains the summed loss
    float gradient_scale; // unless 0, the gradients gain this times that of the summed loss
    Dropout dropout;      // its `batch` is not read
    float word_dropout;
    GradientWatch watch;
} ParserWork;

// Takes less than is wanted if memory is short. Release the pass even if this fails.
MUST_CHECK Status parser_pass_create(ParserPass *pass, const ParserModel *model, SliceCapacity wanted, int longest);
// Queues the work, in as many slices as it takes.
void parser_pass_run(ParserPass *pass, ParserWork work);
void parser_pass_release(ParserPass *pass);

#endif
