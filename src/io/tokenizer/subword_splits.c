#include "io/tokenizer/subword_splits.h"

#include "io/tokenizer/vocabulary.h"

static Bytes surface_of(const Tokenizer *tokenizer, size_t id) {
    return (Bytes){line_list_at(&tokenizer->surfaces, id), line_list_size_at(&tokenizer->surfaces, id)};
}

// From the text of each subword to its id.
static Status index_subwords(const Tokenizer *tokenizer, StringTable *subwords) {
    for (int number = 0; tokenizer->spm && number < spm_size(tokenizer->spm); number++) {
        Bytes piece;
        if (spm_piece(tokenizer->spm, number, &piece) != PIECE_TEXT)
            continue;
        size_t id = (size_t)tokenizer->piece_ids[number], index;
        Bytes surface = surface_of(tokenizer, id);
        TRY(string_table_intern(subwords, surface.bytes, surface.size, &index));
        subwords->values[index] = id;
    }
    return OK;
}

static Status add_splits(const StringTable *subwords, Bytes surface, IdList *halves) {
    const char *text = surface.bytes;
    for (size_t cut = 1, left, right; cut < surface.size; cut++) {
        if (!string_table_find(subwords, text, cut, &left) ||
            !string_table_find(subwords, text + cut, surface.size - cut, &right))
            continue;
        TRY(id_list_add(halves, (int32_t)subwords->values[left]));
        TRY(id_list_add(halves, (int32_t)subwords->values[right]));
    }
    return OK;
}

static Status find(const Tokenizer *tokenizer, StringTable *subwords, SubwordSplits *splits) {
    size_t count = (size_t)tokenizer_size(tokenizer);
    TRY(ALLOCATE(splits->starts, count + 1));
    TRY(index_subwords(tokenizer, subwords));
    for (size_t id = SPECIAL_IDS; id < count; id++) {
        if (subwords->values && id < (size_t)tokenizer->first_symbol)
            TRY(add_splits(subwords, surface_of(tokenizer, id), &splits->halves));
        splits->starts[id + 1] = splits->halves.count;
    }
    return OK;
}

Status subword_splits_find(const Tokenizer *tokenizer, SubwordSplits *splits) {
    StringTable subwords = {0};
    Status status = find(tokenizer, &subwords, splits);
    string_table_free(&subwords);
    return status;
}

void subword_splits_free(SubwordSplits *splits) {
    free(splits->starts);
    free(splits->halves.ids);
    *splits = (SubwordSplits){0};
}
