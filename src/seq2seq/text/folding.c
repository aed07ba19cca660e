#include "seq2seq/text/folding.h"

enum { LONGEST_FOLDING = 18 }; // code points that one can become
enum { SHARP_S = 0xdf, CAPITAL_SHARP_S = 0x1e9e, DOTTED_I = 0x130, DOTLESS_I = 0x131, DOT_ABOVE = 0x307 };

static bool is_greek(int32_t code) {
    return code >= 0x370 && code <= 0x3ff;
}

// Unicode folds the case of these letters in one way for all languages.
static int32_t fold_letter(int32_t code, Folding folding) {
    if (code == DOTTED_I || (code == DOTLESS_I && folding == FOLD_ALL))
        return 'i';
    if (code == 'I' && folding == FOLD_DOTLESS)
        return DOTLESS_I;
    return code == CAPITAL_SHARP_S ? SHARP_S : code;
}

static Status add_code(TextBuffer *folded, int32_t code, Folding folding) {
    code = folding == FOLD_TYPING ? code : fold_letter(code, folding);
    bool keeps_case = folding == FOLD_TYPING || (code == SHARP_S && folding < FOLD_CAPITALS);
    int32_t codes[LONGEST_FOLDING];
    utf8proc_ssize_t count = utf8proc_decompose_char(code, codes, LONGEST_FOLDING,
                                                     UTF8PROC_DECOMPOSE | (keeps_case ? 0 : UTF8PROC_CASEFOLD), NULL);
    TRY(RESERVE(folded->text, folded->capacity, folded->size + 4 * (size_t)LONGEST_FOLDING + 1));
    for (utf8proc_ssize_t i = 0; i < count; i++)
        if (folding < FOLD_CAPITALS || !is_combining(codes[i]) || !is_greek(code_before(folded->text, folded->size)))
            folded->size += (size_t)utf8proc_encode_char(codes[i], (utf8proc_uint8_t *)folded->text + folded->size);
    return OK;
}

Status folded_add(TextBuffer *folded, const char *text, size_t size, Folding folding) {
    TRY(RESERVE(folded->text, folded->capacity, folded->size + 1));
    for (const char *at = text; at < text + size; at += step_at(at)) {
        int32_t code = code_at(at);
        code = is_space(code) ? ' ' : code == 0x2019 ? '\'' : code;
        if (is_invisible(code) || (code == ' ' && (!folded->size || folded->text[folded->size - 1] == ' ')))
            continue;
        if (folding != FOLD_TYPING && (code == 'I' || code == 'i') && at + 1 < text + size &&
            code_at(at + 1) == DOT_ABOVE) {
            code = DOTTED_I;
            at++;
        }
        TRY(add_code(folded, code, folding));
    }
    folded->text[folded->size] = '\0';
    return OK;
}

Status folded_set(TextBuffer *folded, const char *text, size_t size, Folding folding) {
    folded->size = 0;
    TRY(folded_add(folded, text, size, folding));
    if (folded->size && folded->text[folded->size - 1] == ' ')
        folded->text[--folded->size] = '\0';
    return OK;
}
