// The inside of a Tokenizer. Its ids are the special ones, then the subwords, then the symbols: the characters, words
// and tags that are looked up whole. A tag's symbol starts with its tab.
#ifndef CLSEQ_IO_TOKENIZER_VOCABULARY_H
#define CLSEQ_IO_TOKENIZER_VOCABULARY_H

#include "io/text/string_table.h"
#include "io/tokenizer/spm.h"
#include "io/tokenizer/tokenizer.h"

enum { ID_PAD, ID_UNK, ID_BOS, ID_EOS, SPECIAL_IDS };

// The blobs: the settings below, a byte each; a SentencePiece model, if a side has subwords; the symbols, one a line.
enum { BLOB_SETTINGS, BLOB_SUBWORDS, BLOB_SYMBOLS };
enum { SETTING_SOURCE_KIND, SETTING_TARGET_KIND, SETTING_USERS_MODEL, SETTING_COUNT };

struct Tokenizer {
    LineList blobs;
    TokenKind kinds[SIDE_COUNT];
    bool users_model; // the subwords came from --spm, so they may span words or normalise text
    Spm *spm;
    int32_t *piece_ids;              // by the number of a SentencePiece piece
    int32_t byte_ids[256], space_id; // UNK where the model has none
    StringTable symbols;
    int32_t first_symbol;
    LineList pieces, surfaces; // by id: how it is shown, and the bytes that it stands for
};

// Hands `take` each symbol of `text`: its characters or words (none of a subword side), and then its tags.
MUST_CHECK Status symbols_visit(TokenKind kind, const char *text, Status (*take)(void *context, Bytes symbol),
                                void *context);

#endif
