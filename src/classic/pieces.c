#include "classic/pieces.h"

#include "io/unicode.h"

enum { PIECE_COLUMNS = 48 };

Status pieces_create(Pool *pool, int rows, int order, PieceConsumer consume, void *context, Pieces *pieces) {
    *pieces = (Pieces){consume, context, pool->ops, .grams = {pool_tensor(pool, TYPE_I32, rows, PIECE_COLUMNS), order}};
    TRY(ops_status(pool->ops));
    TRY(ALLOCATE(pieces->staged, rows * PIECE_COLUMNS));
    return ALLOCATE(pieces->tags, rows);
}

static Status add_code(IdList *codes, int32_t code) {
    const utf8proc_property_t *property = utf8proc_get_property(code);
    if (property->category != UTF8PROC_CATEGORY_ZS)
        return id_list_add(codes, utf8proc_tolower(code));
    return codes->count && codes->ids[codes->count - 1] == ' ' ? OK : id_list_add(codes, ' ');
}

static Status spell(const char *clean, IdList *codes) {
    codes->count = 0;
    TRY(add_code(codes, ' '));
    for (size_t at = 0, size = strlen(clean); at < size;) {
        int32_t code = 0;
        at += unicode_next(clean + at, size - at, &code);
        TRY(add_code(codes, code));
    }
    return add_code(codes, ' ');
}

Status pieces_add(Pieces *pieces, const char *line, int32_t tag) {
    char *clean = NULL;
    TRY(line_clean(line, NORMALIZE_NFC, &clean));
    Status status = spell(clean, &pieces->codes);
    free(clean);
    TRY(status);
    // Pieces overlap, so that each n-gram lies whole in the piece where it starts.
    size_t step = (size_t)(PIECE_COLUMNS - pieces->grams.order) + 1;
    for (size_t start = 0; start < pieces->codes.count; start += step) {
        int32_t *row = pieces->staged + pieces->count * PIECE_COLUMNS;
        for (size_t column = 0; column < PIECE_COLUMNS; column++)
            row[column] = start + column < pieces->codes.count ? pieces->codes.ids[start + column] : 0;
        pieces->tags[pieces->count++] = tag;
        if (pieces->count == pieces->grams.text.rows)
            TRY(pieces_flush(pieces));
    }
    return OK;
}

Status pieces_flush(Pieces *pieces) {
    if (!pieces->count)
        return OK;
    Grams batch = {tensor_rows(pieces->grams.text, 0, pieces->count), pieces->grams.order};
    pieces->count = 0;
    ops_upload(pieces->ops, batch.text, pieces->staged);
    return pieces->consume(pieces->context, batch, pieces->tags);
}

void pieces_release(Pieces *pieces) {
    free(pieces->staged);
    free(pieces->tags);
    free(pieces->codes.ids);
}
