#include "classic/line_chunks.h"

#include "io/text/unicode.h"

enum { CHUNK_COLUMNS = 48 };

Status line_chunks_create(Pool *pool, int rows, int order, ChunkConsumer consume, void *context, LineChunks *chunks) {
    *chunks =
        (LineChunks){consume, context, pool->ops, .grams = {pool_tensor(pool, TYPE_I32, rows, CHUNK_COLUMNS), order}};
    TRY(ops_status(pool->ops));
    TRY(ALLOCATE(chunks->staged, rows * CHUNK_COLUMNS));
    return ALLOCATE(chunks->tags, rows);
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

Status line_chunks_add(LineChunks *chunks, const char *line, int32_t tag) {
    char *clean = NULL;
    TRY(line_clean(line, NORMALIZE_NFC, &clean));
    Status status = spell(clean, &chunks->codes);
    free(clean);
    TRY(status);
    // LineChunks overlap, so that each n-gram lies whole in the chunk where it starts.
    size_t step = (size_t)(CHUNK_COLUMNS - chunks->grams.order) + 1;
    for (size_t start = 0; start < chunks->codes.count; start += step) {
        int32_t *row = chunks->staged + chunks->count * CHUNK_COLUMNS;
        for (size_t column = 0; column < CHUNK_COLUMNS; column++)
            row[column] = start + column < chunks->codes.count ? chunks->codes.ids[start + column] : 0;
        chunks->tags[chunks->count++] = tag;
        if (chunks->count == chunks->grams.text.rows)
            TRY(line_chunks_flush(chunks));
    }
    return OK;
}

Status line_chunks_flush(LineChunks *chunks) {
    if (!chunks->count)
        return OK;
    Grams batch = {tensor_rows(chunks->grams.text, 0, chunks->count), chunks->grams.order};
    chunks->count = 0;
    ops_upload(chunks->ops, batch.text, chunks->staged);
    return chunks->consume(chunks->context, batch, chunks->tags);
}

void line_chunks_release(LineChunks *chunks) {
    free(chunks->staged);
    free(chunks->tags);
    free(chunks->codes.ids);
}
