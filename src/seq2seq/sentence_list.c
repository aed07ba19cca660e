#include "seq2seq/sentence_list.h"

#include <string.h>

Status sentence_list_add(SentenceList *list, const int32_t *ids, size_t count) {
    IdList *tokens = &list->tokens;
    TRY(RESERVE(tokens->ids, tokens->capacity, tokens->count + count + 1));
    TRY(RESERVE(list->ends, list->capacity, list->count + 1));
    if (ids)
        memcpy(tokens->ids + tokens->count, ids, count * sizeof *ids);
    tokens->count += count;
    tokens->ids[tokens->count++] = TOKEN_EOS;
    list->ends[list->count++] = tokens->count;
    return OK;
}

Status sentence_list_encode(SentenceList *list, const Tokenizer *tokenizer, Side side, const LineList *lines) {
    IdList tokens = {0};
    size_t *ends = NULL;
    TRY(ALLOCATE(ends, lines->count));
    Status status = tokenizer_encode_all(tokenizer, side, lines, &tokens, ends);
    for (size_t i = 0, start = 0; !status && i < lines->count; start = ends[i++])
        status = sentence_list_add(list, tokens.ids ? tokens.ids + start : NULL, ends[i] - start);
    free(tokens.ids);
    free(ends);
    return status;
}

void sentence_list_free(SentenceList *list) {
    free(list->tokens.ids);
    free(list->ends);
    *list = (SentenceList){0};
}
