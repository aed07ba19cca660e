// Text to ids and back: a source and a target tokeniser over one id space, which starts PAD, UNK, BOS, EOS.
// Once made, a tokeniser is safe to share among threads.
#ifndef CLSEQ_IO_TOKENIZER_TOKENIZER_H
#define CLSEQ_IO_TOKENIZER_TOKENIZER_H

#include "base/file.h"
#include "io/text/line_list.h"
#include "io/tokenizer/id_list.h"

#include <stdbool.h>

typedef enum { TOKENS_SUBWORD, TOKENS_CHAR, TOKENS_WORD } TokenKind;
// Indexed by TokenKind, and ended by NULL.
extern const char *const TOKEN_KIND_NAMES[];

typedef enum { SIDE_SOURCE, SIDE_TARGET, SIDE_COUNT } Side;

// With subwords on one side only, `vocab` caps those, and the other side has up to SYMBOLS_BESIDE_SUBWORDS more.
enum { VOCAB_LIMIT = 1 << 20, SYMBOLS_BESIDE_SUBWORDS = 32000 };

typedef struct {
    TokenKind kinds[SIDE_COUNT];
    int vocab;            // a cap on the number of ids; the text may allow fewer
    const char *spm_path; // a SentencePiece model for the subword sides, or NULL to train one; `vocab` does not cap it
    int min_count;        // rarer words do not shape the subwords
} TokenizerOptions;

typedef struct Tokenizer Tokenizer;

// The same lines and options give the same tokeniser. Subwords are learned from a bounded sample.
MUST_CHECK Status tokenizer_train(TokenizerOptions options, const LineList *source, const LineList *target,
                                  Tokenizer **tokenizer);
void tokenizer_free(Tokenizer *tokenizer);

// The number of ids.
int tokenizer_size(const Tokenizer *tokenizer);
TokenKind tokenizer_kind(const Tokenizer *tokenizer, Side side);
// Printable UTF-8 for any id, such as "▁the", "<0xE2>" or "</s>". It lasts as long as the tokeniser.
const char *tokenizer_piece(const Tokenizer *tokenizer, int32_t id);

// Appends the ids of a Line or of one side of a Pair, with no BOS or EOS. Subwords spell unknown text in bytes;
// characters and words that training never saw become UNK.
MUST_CHECK Status tokenizer_encode(const Tokenizer *tokenizer, Side side, const char *text, IdList *ids);
// The same for every line, on several threads. Line i's ids end before ids->ids[ends[i]]; `ends` is [lines->count].
MUST_CHECK Status tokenizer_encode_all(const Tokenizer *tokenizer, Side side, const LineList *lines, IdList *ids,
                                       size_t *ends);
// Gives one line of valid UTF-8 for any ids, leaving out PAD, BOS and EOS. The caller frees `*text`.
MUST_CHECK Status tokenizer_decode(const Tokenizer *tokenizer, Side side, const int32_t *ids, size_t count,
                                   char **text);
// The same, with unknown[i] as the text of ids[i] where that is UNK.
MUST_CHECK Status tokenizer_decode_with(const Tokenizer *tokenizer, Side side, const int32_t *ids, const Bytes *unknown,
                                        size_t count, char **text);
// Points the first of `count` symbols at the characters or words of `text`, which are its first tokens. Leaves the rest
// alone, as it does all for subwords.
MUST_CHECK Status tokenizer_symbols(const Tokenizer *tokenizer, Side side, const char *text, Bytes *symbols,
                                    size_t count);

// A tokeniser is saved as this many blobs, named "tokenizer.*". Some may be empty.
enum { TOKENIZER_BLOBS = 3 };
extern const char *const TOKENIZER_BLOB_NAMES[TOKENIZER_BLOBS];

// The bytes belong to the tokeniser.
void tokenizer_save(const Tokenizer *tokenizer, Bytes blobs[TOKENIZER_BLOBS]);
bool tokenizer_equals(const Tokenizer *first, const Tokenizer *second);
// Copies what it needs. Corrupt blobs are FAULT_INPUT.
MUST_CHECK Status tokenizer_load(const Bytes blobs[TOKENIZER_BLOBS], Tokenizer **tokenizer);

#endif
