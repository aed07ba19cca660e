#include "parser/alignment.h"

#include "io/text/unicode.h"

enum { MOST_PAIRS = 1 << 24 }; // of words in one stretch of multiword tokens

// The words from `first` up to `end`.
typedef struct {
    TextWord *first, *end;
} Words;

static size_t line_of(const TextWord *word) {
    return word->sentence->first_line + (size_t)word->sentence->words[word->index].token_line;
}

static Status add_token(WordText *text, const TextWord *word, TextBuffer *composed) {
    ConlluField form = conllu_field(word->sentence, word->sentence->words[word->index].token_line, CONLLU_FORM);
    TRY(unicode_clean(form.text, form.size, (TextOptions){0}, composed));
    if (!composed->size)
        return fail(FAULT_INPUT, "FORM holds nothing but spaces");
    for (size_t at = 0, size; at < composed->size; at += size) {
        int32_t code;
        size = unicode_next(composed->text + at, composed->size - at, &code);
        if (utf8proc_category(code) != UTF8PROC_CATEGORY_ZS)
            TRY(text_buffer_add(&text->characters, composed->text + at, size));
    }
    return OK;
}

static Status add_sentence(WordText *text, const ConlluSentence *sentence, TextBuffer *composed) {
    size_t start = 0;
    for (int index = 0; index < sentence->length; index++) {
        const ConlluWord *own = &sentence->words[index];
        TextWord *word = &text->words[text->count++];
        *word = (TextWord){.sentence = sentence, .index = index, .multiword = own->token_line != own->line};
        if (index == 0 || own->token_line != own[-1].token_line) {
            start = text->characters.size;
            TRY(status_prefix(add_token(text, word, composed), "%s, line %zu", text->name, line_of(word)));
        }
        word->start = start;
        word->end = text->characters.size;
    }
    return OK;
}

Status word_text_build(const Treebank *treebank, WordText *text) {
    TRY(ALLOCATE(text->words, treebank->words));
    TextBuffer composed = {0};
    Status status = text_buffer_set(&text->characters, "", 0);
    for (size_t i = 0; !status && i < treebank->count; i++)
        status = add_sentence(text, &treebank->sentences[i], &composed);
    free(composed.text);
    return status;
}

// Of the word that holds a byte of the characters, or of the last word.
static size_t line_at(const WordText *text, size_t at) {
    size_t word = 0;
    while (word + 1 < text->count && text->words[word].end <= at)
        word++;
    return line_of(&text->words[word]);
}

static Status check_same_text(const WordText *gold, const WordText *system) {
    size_t at = 0;
    while (at < gold->characters.size && gold->characters.text[at] == system->characters.text[at])
        at++;
    if (at == gold->characters.size && at == system->characters.size)
        return OK;
    const char *cause = at == system->characters.size ? "ends early, at"
                        : at == gold->characters.size ? "goes on past the end, at"
                                                      : "differs from";
    return fail(FAULT_INPUT, "%s, line %zu: the text %s %s, line %zu", system->name, line_at(system, at), cause,
                gold->name, line_at(gold, at));
}

static bool same_in_lower_case(const TextWord *one, const TextWord *other) {
    ConlluField a = conllu_word_field(one->sentence, one->index, CONLLU_FORM);
    ConlluField b = conllu_word_field(other->sentence, other->index, CONLLU_FORM);
    size_t in_a = 0, in_b = 0;
    while (in_a < a.size && in_b < b.size) {
        int32_t from_a, from_b;
        in_a += unicode_next(a.text + in_a, a.size - in_a, &from_a);
        in_b += unicode_next(b.text + in_b, b.size - in_b, &from_b);
        if (utf8proc_tolower(from_a) != utf8proc_tolower(from_b))
            return false;
    }
    return in_a == a.size && in_b == b.size;
}

static Status pair_by_forms(Words gold, Words system) {
    ptrdiff_t rows = gold.end - gold.first, columns = system.end - system.first, stride = columns + 1;
    if (rows * columns > MOST_PAIRS)
        return fail(FAULT_INPUT, "line %zu: multiword tokens join too many words to align", line_of(gold.first));
    int *common; // [rows + 1, stride]: the longest common subsequence from each pair of words on
    TRY(ALLOCATE(common, (rows + 1) * stride));
    for (ptrdiff_t g = rows - 1; g >= 0; g--)
        for (ptrdiff_t s = columns - 1; s >= 0; s--) {
            int *at = &common[g * stride + s];
            *at =
                same_in_lower_case(gold.first + g, system.first + s) ? at[stride + 1] + 1 : max_int(at[stride], at[1]);
        }
    for (ptrdiff_t g = 0, s = 0; g < rows && s < columns;) {
        if (same_in_lower_case(gold.first + g, system.first + s))
            system.first[s++].partner = gold.first + g++;
        else if (common[g * stride + s] == common[(g + 1) * stride + s])
            g++;
        else
            s++;
    }
    free(common);
    return OK;
}

// Whether the next word belongs to a stretch that ends at character `end`.
static bool within(Words words, size_t end) {
    return words.first < words.end && (words.first->multiword ? words.first->start < end : words.first->end <= end);
}

// Takes the shortest stretch of both sides that cuts no multiword token.
static Status pair_multiwords(Words *gold, Words *system) {
    Words *leading = gold->first->multiword ? gold : system, *other = leading == gold ? system : gold;
    size_t end = leading->first->end;
    if (!other->first->multiword && other->first->start < leading->first->start)
        other->first++;
    Words gold_before = *gold, system_before = *system;
    while (within(*gold, end) || within(*system, end)) {
        bool from_gold =
            gold->first < gold->end && (system->first == system->end || gold->first->start <= system->first->start);
        const TextWord *word = from_gold ? gold->first++ : system->first++;
        end = word->multiword && word->end > end ? word->end : end;
    }
    return pair_by_forms((Words){gold_before.first, gold->first}, (Words){system_before.first, system->first});
}

Status word_texts_align(const WordText *gold_text, WordText *system_text) {
    TRY(check_same_text(gold_text, system_text));
    Words gold = {gold_text->words, gold_text->words + gold_text->count};
    Words system = {system_text->words, system_text->words + system_text->count};
    while (gold.first < gold.end && system.first < system.end) {
        if (gold.first->multiword || system.first->multiword)
            TRY(status_prefix(pair_multiwords(&gold, &system), "%s", gold_text->name));
        else if (gold.first->start == system.first->start && gold.first->end == system.first->end)
            (system.first++)->partner = gold.first++;
        else if (gold.first->start <= system.first->start)
            gold.first++;
        else
            system.first++;
    }
    return OK;
}

void word_text_free(WordText *text) {
    free(text->characters.text);
    free(text->words);
}
