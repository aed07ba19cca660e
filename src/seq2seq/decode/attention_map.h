// The whole of a network's attention over one sentence pair, as a heat map with a row for each target word.
#ifndef CLSEQ_SEQ2SEQ_DECODE_ATTENTION_MAP_H
#define CLSEQ_SEQ2SEQ_DECODE_ATTENTION_MAP_H

#include "io/tokenizer/tokenizer.h"
#include "report/heat_map.h"
#include "seq2seq/network/forward.h"
#include "seq2seq/network/pass.h"

// All zeros is closed.
typedef struct {
    const Tokenizer *tokenizer;
    Pool pool;
    Forward forward;
    Tensor integers;
    int32_t *staged; // the source's length, its tokens, then the decoder's inputs
} AttentionMapper;

// Allocates the device memory for sentences of up to these lengths. The network has attention. Close the mapper even if
// this fails.
MUST_CHECK Status attention_mapper_open(const Network *network, const Tokenizer *tokenizer, int source_length,
                                        int target_length, AttentionMapper *mapper);
void attention_mapper_close(AttentionMapper *mapper);

// Fills an empty map, with the weights as they are now. The source must fit, and a target that does not is cut.
// Free the map even if this fails.
MUST_CHECK Status attention_map(AttentionMapper *mapper, Example example, HeatMap *map);

// The ids up to and with the first EOS, or else all of them.
Sentence first_sentence(const int32_t *ids, size_t count);

#endif
