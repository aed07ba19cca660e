#include "parser/features.h"

#include "io/text/unicode.h"

enum { LONGEST_SHAPE = 5 }; // bytes, after which no character is added

const char *const FEATURE_NAMES[FEATURES] = {"prefix1", "prefix3", "prefix5", "suffix1", "suffix2",
                                             "suffix3", "suffix4", "word",    "shape",   "tag"};

// In characters: from the start if positive, and from the end if negative.
static const int AFFIX_LENGTHS[FEATURES] = {
    [FEATURE_PREFIX_1] = 1,  [FEATURE_PREFIX_3] = 3,  [FEATURE_PREFIX_5] = 5, [FEATURE_SUFFIX_1] = -1,
    [FEATURE_SUFFIX_2] = -2, [FEATURE_SUFFIX_3] = -3, [FEATURE_SUFFIX_4] = -4};

static Status add_character(TextBuffer *buffer, int32_t code) {
    utf8proc_uint8_t bytes[4];
    return text_buffer_add(buffer, (const char *)bytes, (size_t)utf8proc_encode_char(code, bytes));
}

static int32_t shape_of(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    if (category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LT)
        return 'X';
    if (category >= UTF8PROC_CATEGORY_LL && category <= UTF8PROC_CATEGORY_ME) // the other letters, and marks
        return 'x';
    return category == UTF8PROC_CATEGORY_ND ? '0' : code;
}

// Every digit becomes 0.
static Status lower_and_shape(WordFeatures *features) {
    const TextBuffer *form = &features->composed;
    TRY(text_buffer_set(&features->lowered, "", 0));
    TRY(text_buffer_set(&features->shape, "", 0));
    int32_t last_shape = 0;
    for (size_t at = 0; at < form->size;) {
        int32_t code;
        at += unicode_next(form->text + at, form->size - at, &code);
        int32_t shape = shape_of(code);
        TRY(add_character(&features->lowered, shape == '0' ? '0' : utf8proc_tolower(code)));
        if (shape != last_shape && features->shape.size < LONGEST_SHAPE)
            TRY(add_character(&features->shape, shape));
        last_shape = shape;
    }
    return OK;
}

static ConlluField affix(ConlluField word, int length) {
    size_t size = 0;
    for (int characters = 0; size < word.size && characters < abs(length);) {
        size++;
        size_t cut = length > 0 ? size : word.size - size;
        characters += (word.text[cut] & 0xc0) != 0x80;
    }
    return (ConlluField){length > 0 ? word.text : word.text + word.size - size, size};
}

static void spell(WordFeatures *features) {
    ConlluField rest = {features->composed.text, features->composed.size};
    for (features->character_count = 0; rest.size; features->character_count++) {
        if (features->character_count == SPELLING_LENGTH / 2)
            rest = affix(rest, -SPELLING_LENGTH / 2);
        ConlluField first = features->characters[features->character_count] = affix(rest, 1);
        rest = (ConlluField){rest.text + first.size, rest.size - first.size};
    }
}

Status features_of_word(const ConlluSentence *sentence, int word, WordFeatures *features) {
    ConlluField form = conllu_word_field(sentence, word, CONLLU_FORM);
    TRY(status_prefix(unicode_clean(form.text, form.size, (TextOptions){0}, &features->composed), "line %zu",
                      sentence->first_line + (size_t)sentence->words[word].line));
    TRY(lower_and_shape(features));
    spell(features);
    ConlluField *texts = features->texts;
    texts[FEATURE_WORD] = (ConlluField){features->lowered.text, features->lowered.size};
    texts[FEATURE_SHAPE] = (ConlluField){features->shape.text, features->shape.size};
    texts[FEATURE_TAG] = conllu_word_field(sentence, word, CONLLU_UPOS);
    for (int feature = 0; feature < FEATURES; feature++)
        if (AFFIX_LENGTHS[feature])
            texts[feature] = affix(texts[FEATURE_WORD], AFFIX_LENGTHS[feature]);
    return OK;
}

void features_free(WordFeatures *features) {
    free(features->composed.text);
    free(features->lowered.text);
    free(features->shape.text);
}
