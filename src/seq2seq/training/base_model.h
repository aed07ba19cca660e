// The saved model that a run takes its vocabulary from, and when it fine-tunes, its architecture and weights too.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_BASE_MODEL_H
#define CLSEQ_SEQ2SEQ_TRAINING_BASE_MODEL_H

#include "seq2seq/training/recipe.h"

// All zeros is no model.
typedef struct {
    Archive archive;
    Tokenizer *tokenizer;
    json_t *origin; // only when fine-tuning: all that a resumed run must remember of the model
} BaseModel;

// Close it even if this fails.
MUST_CHECK Status base_model_open(const char *path, bool fine_tune, BaseModel *base);
void base_model_close(BaseModel *base);

// Fills the recipe with what the model fixes, and refuses what contradicts it.
MUST_CHECK Status base_model_constrain(const BaseModel *base, Recipe *recipe);

// Makes the profile of a fine-tuning corpus cover the text that the model saw before.
MUST_CHECK Status origin_widen_profile(const json_t *origin, TextProfile *profile);

#endif
