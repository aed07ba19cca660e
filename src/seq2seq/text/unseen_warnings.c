#include "seq2seq/text/unseen_warnings.h"

#include "seq2seq/text/tag_order.h"

static Status warn_of_symbol(Warnings *warnings, const char *noun, const char *text, size_t size) {
    return warnings_add(warnings, WARNING_UNSEEN, "training never showed the %s '%.*s'", noun,
                        (int)quoted_size(text, size), text);
}

static Status warn_of_characters(Language *language, const char *text, Range range, Warnings *warnings) {
    for (size_t at = range.start; at < range.end; at += step_at(text + at)) {
        int32_t code = code_at(text + at);
        if ((!language->task.corrects || is_word_part(code)) && !language_knows_character(language, text + at))
            TRY(warnings_add(warnings, WARNING_UNSEEN, "training never showed the character '%.*s' (U+%04X)",
                             (int)step_at(text + at), text + at, (unsigned)code));
    }
    return OK;
}

static Status warn_of_words(const Language *language, const char *text, Sentence source, Warnings *warnings) {
    const char *at = text + strspn(text, " ");
    for (int i = 0; i < source.length && *at && *at != '\t'; i++) {
        size_t size = strcspn(at, " \t");
        if (language_never_saw(language, source.ids[i]))
            TRY(warn_of_symbol(warnings, "symbol", at, size));
        at += size + strspn(at + size, " ");
    }
    return OK;
}

// Each is one token, and they come last. Returns the sentence without them in `source`.
static Status warn_of_tags(const Language *language, const char *tags, Sentence *source, Warnings *warnings) {
    source->length--;
    for (const char *tab = tags; (tab = strchr(tab, '\t')); tab++)
        source->length--;
    const int32_t *id = source->ids + source->length;
    for (const char *tab = tags; (tab = strchr(tab, '\t')); tab++)
        if (language_never_saw(language, *id++))
            TRY(warn_of_symbol(warnings, "tag", tab + 1, strcspn(tab + 1, "\t")));
    return OK;
}

static Status warn_of_tag_order(const Language *language, const char *tags, Warnings *warnings) {
    Bytes first, second;
    if (!tag_order_is_broken(language->habits, tags, &first, &second))
        return OK;
    return warnings_add(warnings, WARNING_UNSEEN, "training showed the tag '%.*s' only after '%.*s'",
                        (int)quoted_size(first.bytes, first.size), (const char *)first.bytes,
                        (int)quoted_size(second.bytes, second.size), (const char *)second.bytes);
}

// In running text, rare words are no surprise, and subwords spell any character.
Status warn_of_unseen(Language *language, const Segment *segment, int variant, Sentence source, Reading *reading,
                      Warnings *warnings) {
    TRY(warn_of_tags(language, segment->tags, &source, warnings));
    TRY(warn_of_tag_order(language, segment->tags, warnings));
    TokenKind kind = tokenizer_kind(language->tokenizer, SIDE_SOURCE);
    bool has_any = false;
    for (int i = 0; i < source.length && (kind == TOKENS_CHAR || !language->rules.running_text); i++)
        has_any |= language_never_saw(language, source.ids[i]);
    if (!has_any)
        return OK;
    TRY(reading_make(language, segment, variant, reading));
    const char *shown = reading->shown.text.text;
    return kind == TOKENS_WORD ? warn_of_words(language, shown, source, warnings)
                               : warn_of_characters(language, shown, (Range){0, strcspn(shown, "\t")}, warnings);
}

Status warn_of_unseen_letters(Language *language, const Segment *segment, Warnings *warnings) {
    size_t at = segment->range.start;
    for (size_t i = 0; i < segment->spans.count; i++) {
        TRY(warn_of_characters(language, segment->line, (Range){at, segment->spans.items[i].range.start}, warnings));
        at = segment->spans.items[i].range.end;
    }
    return warn_of_characters(language, segment->line, (Range){at, segment->range.end}, warnings);
}
