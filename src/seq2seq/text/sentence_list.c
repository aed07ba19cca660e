#include "seq2seq/text/sentence_list.h"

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

// The ids of a large corpus are moved apart where they lie, last line first, to make room for each EOS.
Status sentence_list_encode(SentenceList *list, const Tokenizer *tokenizer, Side side, const LineList *lines) {
    if (!lines->count)
        return OK;
    IdList *tokens = &list->tokens;
    size_t first = tokens->count;
    TRY(RESERVE(list->ends, list->capacity, list->count + lines->count));
    size_t *ends = list->ends + list->count;
    TRY(tokenizer_encode_all(tokenizer, side, lines, tokens, ends));
    TRY(RESERVE(tokens->ids, tokens->capacity, tokens->count + lines->count));
    for (size_t line = lines->count; line-- > 0;) {
        size_t start = line ? ends[line - 1] : first;
        memmove(tokens->ids + start + line, tokens->ids + start, (ends[line] - start) * sizeof *tokens->ids);
        ends[line] += line + 1;
        tokens->ids[ends[line] - 1] = TOKEN_EOS;
    }
    tokens->count += lines->count;
    list->count += lines->count;
    return OK;
}

void sentence_list_free(SentenceList *list) {
    free(list->tokens.ids);
    free(list->ends);
    *list = (SentenceList){0};
}
