// Chooses a vocabulary, and makes the blobs that a tokeniser is built from.
#include "io/tokenizer/vocabulary.h"

#include "io/text/text_buffer.h"
#include "io/tokenizer/subword_training.h"

// Set in the counts of characters and tags, which get ids before any word does.
static const uint64_t ESSENTIAL = UINT64_C(1) << 63;

typedef struct {
    TokenizerOptions options;
    const LineList *subword_texts[SIDE_COUNT];
    int subword_sides;
    TokenKind counted_kind;
    StringTable counts;
    size_t *order;
    TextBuffer symbols;
    char *model;
    size_t model_size;
} Draft;

static Status count_symbol(void *context, Bytes symbol) {
    Draft *draft = context;
    size_t index;
    TRY(string_table_intern(&draft->counts, symbol.bytes, symbol.size, &index));
    draft->counts.values[index]++;
    if (draft->counted_kind == TOKENS_CHAR || *(const char *)symbol.bytes == '\t')
        draft->counts.values[index] |= ESSENTIAL;
    return OK;
}

static Status survey_side(Draft *draft, Side side, const LineList *lines) {
    draft->counted_kind = draft->options.kinds[side];
    if (draft->counted_kind == TOKENS_SUBWORD)
        draft->subword_texts[draft->subword_sides++] = lines;
    for (size_t line = 0; line < lines->count; line++)
        TRY(symbols_visit(draft->counted_kind, line_list_at(lines, line), count_symbol, draft));
    return OK;
}

static Status list_symbols(Draft *draft, size_t count) {
    TRY(string_table_rank(&draft->counts, &draft->order));
    for (size_t rank = 0; rank < count; rank++) {
        const char *symbol = line_list_at(&draft->counts.strings, draft->order[rank]);
        TRY(text_buffer_add(&draft->symbols, symbol, strlen(symbol)));
        TRY(text_buffer_add(&draft->symbols, "\n", 1));
    }
    return OK;
}

// Beside learned subwords, which take the whole cap, the symbols have room of their own.
static Status choose_tokens(Draft *draft) {
    int vocab = draft->options.vocab;
    const char *spm_path = draft->options.spm_path;
    bool learns_subwords = draft->subword_sides && !spm_path;
    if (spm_path && !draft->subword_sides)
        return fail(FAULT_INPUT, "--spm needs subword tokens on at least one side");
    if (learns_subwords && vocab < SUBWORDS_LEAST)
        return fail(FAULT_INPUT,
                    "--vocab %d is too small for subwords, which include 256 bytes: give at least %d, "
                    "or use --tokens char",
                    vocab, SUBWORDS_LEAST);
    if (vocab <= SPECIAL_IDS || vocab > VOCAB_LIMIT)
        return fail(FAULT_INPUT, "--vocab must be from %d to %d", SPECIAL_IDS + 1, VOCAB_LIMIT);
    if (!draft->subword_sides && !draft->counts.strings.count)
        return fail(FAULT_INPUT, "there is no text to learn tokens from");
    size_t room = (size_t)(learns_subwords ? SYMBOLS_BESIDE_SUBWORDS : vocab - SPECIAL_IDS);
    size_t symbols = draft->counts.strings.count < room ? draft->counts.strings.count : room;
    TRY(list_symbols(draft, symbols));
    if (learns_subwords)
        return subwords_train(draft->subword_texts, draft->subword_sides, vocab, draft->options.min_count,
                              &draft->model, &draft->model_size);
    return spm_path ? file_read(spm_path, &draft->model, &draft->model_size) : OK;
}

static Status train(Draft *draft, const LineList *source, const LineList *target, Tokenizer **tokenizer) {
    TRY(survey_side(draft, SIDE_SOURCE, source));
    TRY(survey_side(draft, SIDE_TARGET, target));
    TRY(choose_tokens(draft));
    const char *spm_path = draft->options.spm_path;
    const unsigned char settings[SETTING_COUNT] = {
        [SETTING_SOURCE_KIND] = (unsigned char)draft->options.kinds[SIDE_SOURCE],
        [SETTING_TARGET_KIND] = (unsigned char)draft->options.kinds[SIDE_TARGET],
        [SETTING_USERS_MODEL] = spm_path != NULL,
    };
    const Bytes blobs[TOKENIZER_BLOBS] = {
        [BLOB_SETTINGS] = {settings, sizeof settings},
        [BLOB_SUBWORDS] = {draft->model, draft->model_size},
        [BLOB_SYMBOLS] = {draft->symbols.text, draft->symbols.size},
    };
    Status status = tokenizer_load(blobs, tokenizer);
    return spm_path ? status_prefix(status, "%s", spm_path) : status;
}

Status tokenizer_train(TokenizerOptions options, const LineList *source, const LineList *target,
                       Tokenizer **tokenizer) {
    *tokenizer = NULL;
    Draft draft = {.options = options};
    Status status = train(&draft, source, target, tokenizer);
    string_table_free(&draft.counts);
    free(draft.order);
    free(draft.symbols.text);
    free(draft.model);
    return status;
}
