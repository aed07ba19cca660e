// Lines in, lines out: takes them through the text layer, sorts their sentences by length, and searches in batches.
#ifndef CLSEQ_SEQ2SEQ_TRANSLATOR_H
#define CLSEQ_SEQ2SEQ_TRANSLATOR_H

#include "seq2seq/decode/options.h"
#include "seq2seq/decode/search.h"
#include "seq2seq/model.h"
#include "seq2seq/text/translation.h"

typedef struct Translator Translator;

// Borrows the model.
MUST_CHECK Status translator_create(const Model *model, Translator **translator);
// Borrows a further model, for an ensemble. It must have the first one's vocabulary.
MUST_CHECK Status translator_add_model(Translator *translator, const Model *model);
const Model *translator_model(const Translator *translator); // the first
const Ensemble *translator_ensemble(const Translator *translator);
// False for a model of words, whose lines the text layer leaves as they are.
bool translator_reads_running_text(const Translator *translator);
void translator_free(Translator *translator);

// Tokenises clean lines, which it borrows, and allocates the device memory for them. The options are complete.
MUST_CHECK Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options);
// Translates the prepared lines with the weights as they are now. `*translations` gets [lines, n_best], best first.
MUST_CHECK Status translator_run(Translator *translator, Translation **translations);
// One translation of each of some other lines, through the whole text layer. It uses the memory of the prepared ones,
// which stay prepared.
MUST_CHECK Status translator_run_aside(Translator *translator, const LineList *lines, Translation **translations);
// Prepares and runs, and again in smaller batches if the device runs out of memory: see budget_retry_and_warn.
MUST_CHECK Status translator_translate(Translator *translator, const LineList *lines, TranslateOptions options,
                                       Translation **translations);

#endif
