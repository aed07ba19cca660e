// Lines in, lines out: cuts long lines, sorts by length, runs the search in batches and puts the results in order.
#ifndef CLSEQ_SEQ2SEQ_TRANSLATOR_H
#define CLSEQ_SEQ2SEQ_TRANSLATOR_H

#include "seq2seq/decode/options.h"
#include "seq2seq/decode/search.h"
#include "seq2seq/decode/translation.h"
#include "seq2seq/model.h"

typedef struct Translator Translator;

// Borrows the model.
MUST_CHECK Status translator_create(const Model *model, Translator **translator);
// Borrows a further model, for an ensemble. It must have the first one's vocabulary.
MUST_CHECK Status translator_add_model(Translator *translator, const Model *model);
const Model *translator_model(const Translator *translator); // the first
const Ensemble *translator_ensemble(const Translator *translator);
void translator_free(Translator *translator);

// Tokenises clean lines and allocates the device memory for them. The options are complete.
MUST_CHECK Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options);
// Translates the prepared lines with the weights as they are now. `*translations` gets [lines, n_best], best first.
MUST_CHECK Status translator_run(Translator *translator, Translation **translations);
// Both, and again in smaller batches if the device runs out of memory: see budget_retry_and_warn.
MUST_CHECK Status translator_translate(Translator *translator, const LineList *lines, TranslateOptions options,
                                       Translation **translations);

#endif
