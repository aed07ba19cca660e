// Builds a tokeniser from its blobs, and turns ids into text.
#include "io/tokenizer/vocabulary.h"

#include "io/text/unicode.h"

#include <stdio.h>

const char *const TOKEN_KIND_NAMES[] = {"subword", "char", "word", NULL};
const char *const TOKENIZER_BLOB_NAMES[TOKENIZER_BLOBS] = {"tokenizer.settings", "tokenizer.subwords",
                                                           "tokenizer.symbols"};

enum { SPM_SPACE_SIZE = sizeof SPM_SPACE - 1 };

static Bytes blob_at(const Tokenizer *tokenizer, size_t index) {
    return (Bytes){line_list_at(&tokenizer->blobs, index), line_list_size_at(&tokenizer->blobs, index)};
}

// Appends the text with "▁" for a space, and "<0x01>" for a control character or a stray byte.
static Status add_printable(TextBuffer *out, const char *text, size_t size) {
    for (size_t at = 0, step; at < size; at += step) {
        int32_t code;
        step = unicode_next(text + at, size - at, &code);
        if (code < ' ' || code == 0x7f) {
            char escaped[8];
            int length = snprintf(escaped, sizeof escaped, "<0x%02X>", (unsigned char)text[at]);
            TRY(text_buffer_add(out, escaped, (size_t)length));
        } else {
            TRY(code == ' ' ? text_buffer_add(out, SPM_SPACE, SPM_SPACE_SIZE) : text_buffer_add(out, text + at, step));
        }
    }
    return OK;
}

static Status add_id(Tokenizer *tokenizer, Bytes piece, Bytes surface) {
    if (tokenizer->pieces.count == VOCAB_LIMIT)
        return fail(FAULT_INPUT, "more tokens than the limit of %d", VOCAB_LIMIT);
    TRY(line_list_add(&tokenizer->pieces, piece.bytes, piece.size));
    return line_list_add(&tokenizer->surfaces, surface.bytes, surface.size);
}

static Status add_specials(Tokenizer *tokenizer) {
    static const char *const names[SPECIAL_IDS] = {"<pad>", "<unk>", "<s>", "</s>"};
    for (int id = 0; id < SPECIAL_IDS; id++) {
        size_t size = strlen(names[id]);
        TRY(add_id(tokenizer, (Bytes){names[id], size}, (Bytes){names[id], id == ID_UNK ? size : 0}));
    }
    return OK;
}

static Status unescape_spaces(Bytes piece, TextBuffer *surface) {
    const char *text = piece.bytes;
    TRY(text_buffer_set(surface, "", 0));
    for (size_t at = 0; at < piece.size;) {
        bool space = piece.size - at >= SPM_SPACE_SIZE && !memcmp(text + at, SPM_SPACE, SPM_SPACE_SIZE);
        TRY(text_buffer_add(surface, space ? " " : text + at, 1));
        at += space ? SPM_SPACE_SIZE : 1;
    }
    return OK;
}

static Status add_subword(Tokenizer *tokenizer, int number, TextBuffer *shown, TextBuffer *surface) {
    Bytes piece;
    PieceKind kind = spm_piece(tokenizer->spm, number, &piece);
    int32_t id = kind == PIECE_SPECIAL ? ID_UNK : tokenizer_size(tokenizer);
    tokenizer->piece_ids[number] = id;
    if (kind == PIECE_SPECIAL)
        return OK;
    TRY(text_buffer_set(shown, "", 0));
    TRY(add_printable(shown, piece.bytes, piece.size));
    if (kind == PIECE_BYTE) {
        unsigned char byte = shown->size ? (unsigned char)strtoul(shown->text + 1, NULL, 16) : 0;
        tokenizer->byte_ids[byte] = id;
        TRY(text_buffer_set(surface, (const char *)&byte, 1));
    } else {
        TRY(unescape_spaces(piece, surface));
        if (!strcmp(surface->text, " "))
            tokenizer->space_id = id;
    }
    return add_id(tokenizer, (Bytes){shown->text, shown->size}, (Bytes){surface->text, surface->size});
}

static Status add_subwords(Tokenizer *tokenizer, TextBuffer *shown, TextBuffer *surface) {
    TRY(spm_load(blob_at(tokenizer, BLOB_SUBWORDS), &tokenizer->spm));
    tokenizer->space_id = ID_UNK;
    for (size_t byte = 0; byte < COUNT_OF(tokenizer->byte_ids); byte++)
        tokenizer->byte_ids[byte] = ID_UNK;
    int count = spm_size(tokenizer->spm);
    TRY(ALLOCATE(tokenizer->piece_ids, count));
    for (int number = 0; number < count; number++)
        TRY(add_subword(tokenizer, number, shown, surface));
    return OK;
}

static Status add_symbol(Tokenizer *tokenizer, const char *symbol, size_t size, TextBuffer *shown) {
    size_t index, expected = tokenizer->symbols.strings.count, tag = *symbol == '\t';
    TRY(string_table_intern(&tokenizer->symbols, symbol, size, &index));
    if (!size || index != expected)
        return fail(FAULT_INPUT, "a symbol is empty or repeated");
    TRY(text_buffer_set(shown, "<", tag));
    TRY(add_printable(shown, symbol + tag, size - tag));
    TRY(text_buffer_add(shown, ">", tag));
    return add_id(tokenizer, (Bytes){shown->text, shown->size}, (Bytes){symbol, size});
}

static Status add_symbols(Tokenizer *tokenizer, TextBuffer *shown) {
    tokenizer->first_symbol = tokenizer_size(tokenizer);
    Bytes blob = blob_at(tokenizer, BLOB_SYMBOLS);
    for (const char *symbol = blob.bytes, *end = symbol + blob.size; symbol < end;) {
        size_t size = strcspn(symbol, "\n");
        if (symbol[size] != '\n')
            return fail(FAULT_INPUT, "a symbol is cut short");
        TRY(add_symbol(tokenizer, symbol, size, shown));
        symbol += size + 1;
    }
    return OK;
}

static Status read_settings(Tokenizer *tokenizer) {
    Bytes blob = blob_at(tokenizer, BLOB_SETTINGS);
    const unsigned char *settings = blob.bytes;
    if (blob.size != SETTING_COUNT || settings[SETTING_SOURCE_KIND] > TOKENS_WORD ||
        settings[SETTING_TARGET_KIND] > TOKENS_WORD || settings[SETTING_USERS_MODEL] > 1)
        return fail(FAULT_INPUT, "its settings are unknown");
    tokenizer->kinds[SIDE_SOURCE] = (TokenKind)settings[SETTING_SOURCE_KIND];
    tokenizer->kinds[SIDE_TARGET] = (TokenKind)settings[SETTING_TARGET_KIND];
    tokenizer->users_model = settings[SETTING_USERS_MODEL];
    return OK;
}

static Status build(Tokenizer *tokenizer, const Bytes *blobs, TextBuffer *shown, TextBuffer *surface) {
    for (size_t i = 0; i < TOKENIZER_BLOBS; i++)
        TRY(line_list_add(&tokenizer->blobs, blobs[i].size ? blobs[i].bytes : "", blobs[i].size));
    TRY(read_settings(tokenizer));
    TRY(add_specials(tokenizer));
    if (tokenizer->kinds[SIDE_SOURCE] == TOKENS_SUBWORD || tokenizer->kinds[SIDE_TARGET] == TOKENS_SUBWORD)
        TRY(add_subwords(tokenizer, shown, surface));
    TRY(add_symbols(tokenizer, shown));
    return tokenizer_size(tokenizer) > SPECIAL_IDS ? OK : fail(FAULT_INPUT, "it has no tokens");
}

Status tokenizer_load(const Bytes blobs[TOKENIZER_BLOBS], Tokenizer **tokenizer) {
    TRY(ALLOCATE(*tokenizer, 1));
    TextBuffer shown = {0}, surface = {0};
    Status status = build(*tokenizer, blobs, &shown, &surface);
    free(shown.text);
    free(surface.text);
    if (status) {
        tokenizer_free(*tokenizer);
        *tokenizer = NULL;
    }
    return status_prefix(status, "cannot load the tokeniser");
}

void tokenizer_save(const Tokenizer *tokenizer, Bytes blobs[TOKENIZER_BLOBS]) {
    for (size_t i = 0; i < TOKENIZER_BLOBS; i++)
        blobs[i] = blob_at(tokenizer, i);
}

bool tokenizer_equals(const Tokenizer *first, const Tokenizer *second) {
    for (size_t i = 0; i < TOKENIZER_BLOBS; i++) {
        Bytes a = blob_at(first, i), b = blob_at(second, i);
        if (a.size != b.size || memcmp(a.bytes, b.bytes, a.size) != 0)
            return false;
    }
    return true;
}

void tokenizer_free(Tokenizer *tokenizer) {
    if (!tokenizer)
        return;
    line_list_free(&tokenizer->blobs);
    line_list_free(&tokenizer->pieces);
    line_list_free(&tokenizer->surfaces);
    string_table_free(&tokenizer->symbols);
    spm_free(tokenizer->spm);
    free(tokenizer->piece_ids);
    free(tokenizer);
}

int tokenizer_size(const Tokenizer *tokenizer) {
    return (int)tokenizer->pieces.count;
}

TokenKind tokenizer_kind(const Tokenizer *tokenizer, Side side) {
    return tokenizer->kinds[side];
}

static int32_t known_or_unk(const Tokenizer *tokenizer, int32_t id) {
    return id >= 0 && id < tokenizer_size(tokenizer) ? id : ID_UNK;
}

const char *tokenizer_piece(const Tokenizer *tokenizer, int32_t id) {
    return line_list_at(&tokenizer->pieces, (size_t)known_or_unk(tokenizer, id));
}

static Status join_surfaces(const Tokenizer *tokenizer, Side side, const int32_t *ids, const Bytes *unknown,
                            size_t count, TextBuffer *out) {
    TRY(text_buffer_set(out, "", 0));
    for (size_t i = 0; i < count; i++) {
        size_t id = (size_t)known_or_unk(tokenizer, ids[i]), size = line_list_size_at(&tokenizer->surfaces, id);
        const char *surface = line_list_at(&tokenizer->surfaces, id);
        if (unknown && id == ID_UNK) {
            surface = unknown[i].bytes;
            size = unknown[i].size;
        }
        if (size && tokenizer->kinds[side] == TOKENS_WORD && !strchr(" \t", *surface))
            TRY(text_buffer_add(out, " ", 1));
        TRY(text_buffer_add(out, surface, size));
    }
    return OK;
}

Status tokenizer_decode(const Tokenizer *tokenizer, Side side, const int32_t *ids, size_t count, char **text) {
    return tokenizer_decode_with(tokenizer, side, ids, NULL, count, text);
}

Status tokenizer_decode_with(const Tokenizer *tokenizer, Side side, const int32_t *ids, const Bytes *unknown,
                             size_t count, char **text) {
    TextBuffer joined = {0}, valid = {0};
    Status status = join_surfaces(tokenizer, side, ids, unknown, count, &joined);
    if (!status)
        status = unicode_repair(joined.text, joined.size, &valid);
    if (!status)
        status = unicode_clean(valid.text, valid.size, (TextOptions){.normalization = NORMALIZE_NONE}, &joined);
    free(valid.text);
    if (status)
        free(joined.text);
    *text = status ? NULL : joined.text;
    return status;
}
