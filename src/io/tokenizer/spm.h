// SentencePiece, for C. The numbers of pieces are the model's own.
#ifndef CLSEQ_IO_TOKENIZER_SPM_H
#define CLSEQ_IO_TOKENIZER_SPM_H

#include "base/file.h"
#include "io/text/line_list.h"

#include <stdint.h>

#define SPM_SPACE "\xe2\x96\x81" // U+2581, which stands for a space in a piece

typedef enum { PIECE_TEXT, PIECE_BYTE, PIECE_SPECIAL } PieceKind;

typedef struct Spm Spm;

// Learns BPE with byte fallback and no normalisation, of at most `size` pieces with the four special ones. Each line
// of `counted_words` is a word, a tab and its count, and there is at least one. The caller frees `*model`.
MUST_CHECK Status spm_train(const LineList *counted_words, int size, char **model, size_t *model_size);
MUST_CHECK Status spm_load(Bytes model, Spm **spm);
void spm_free(Spm *spm);

int spm_size(const Spm *spm);
// A byte piece reads "<0xE2>".
PieceKind spm_piece(const Spm *spm, int number, Bytes *text);

// Hands each piece of the text to `take`, and stops at its first error.
MUST_CHECK Status spm_encode(const Spm *spm, Bytes text, Status (*take)(void *context, int number), void *context);

#endif
