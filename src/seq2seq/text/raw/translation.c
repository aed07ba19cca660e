#include "seq2seq/text/raw/translation.h"

#include "seq2seq/text/unseen.h"

static Status restore_spans(const RawSpans *spans, Alignment *alignment, Translation *translation) {
    size_t size = strlen(translation->text);
    TextBuffer text = {translation->text, size, size + 1};
    Status status = raw_spans_restore(spans, &text, alignment);
    translation->text = text.text;
    return status;
}

// All but the text, which still holds the stand-ins.
static Status complete(const Tokenizer *tokenizer, const RawSegments *segments, size_t index,
                       const Hypothesis *hypothesis, bool aligned, Translation *translation) {
    const RawSegment *segment = &segments->items[index];
    Sentence source = sentence_list_at(&segments->sentences, index);
    translation->logprob = hypothesis->logprob;
    translation->penalty = hypothesis->penalty;
    TRY(ids_append(&translation->source, source.ids, (size_t)source.length));
    TRY(ids_append(&translation->target, hypothesis->target.ids, (size_t)hypothesis->target.length));
    if (!aligned && !segment->spans.count)
        return OK;
    Alignment alignment = {0};
    Status status = alignment_from_peaks(tokenizer, source, segment->words, hypothesis, translation->text, &alignment);
    if (!status)
        status = restore_spans(&segment->spans, &alignment, translation);
    for (size_t i = 0; !status && aligned && i < alignment.count; i++) {
        int word = alignment.links[i].source;
        status = id_list_add(&translation->alignment, word < 0 ? -1 : segment->first_word + word);
    }
    free(alignment.links);
    return status;
}

Status raw_translation_make(const Tokenizer *tokenizer, const RawSegments *segments, size_t segment,
                            const Hypothesis *hypothesis, bool aligned, Translation *translation) {
    TRY(hypothesis_spell(tokenizer, segments->items[segment].shown, sentence_list_at(&segments->sentences, segment),
                         hypothesis, &translation->text));
    if (*translation->text)
        return complete(tokenizer, segments, segment, hypothesis, aligned, translation);
    free(translation->text);
    translation->text = NULL;
    return OK;
}

Status raw_translation_echo(const Tokenizer *tokenizer, const RawSegments *segments, size_t segment,
                            const Hypothesis *hypothesis, bool aligned, Translation *translation) {
    Sentence source = sentence_list_at(&segments->sentences, segment);
    Hypothesis unaligned = {.target = hypothesis->target, .logprob = hypothesis->logprob};
    TRY(tokenizer_decode(tokenizer, SIDE_SOURCE, source.ids, (size_t)source.length, &translation->text));
    return complete(tokenizer, segments, segment, &unaligned, aligned, translation);
}

// The translation of this rank, or else the worst that there is.
static const Translation *ranked(const Translation *translations, size_t rank) {
    while (!translations[rank].text)
        rank--;
    return &translations[rank];
}

// Without a space, the part's first word goes on from the last one so far.
static Status append(Translation *joined, const Translation *part, bool continues_word) {
    const IdList *words = &part->alignment;
    joined->logprob += part->logprob;
    joined->penalty += part->penalty;
    joined->cut_short |= part->cut_short;
    TRY(ids_append(&joined->source, part->source.ids, part->source.count));
    TRY(ids_append(&joined->target, part->target.ids, part->target.count));
    return words->count ? ids_append(&joined->alignment, words->ids + continues_word, words->count - continues_word)
                        : OK;
}

Status raw_translation_join(const Translation *parts, size_t count, size_t n_best, size_t rank, Translation *joined) {
    size_t size = 0;
    bool exists = rank == 0;
    for (size_t i = 0; i < count; i++) {
        exists |= parts[i * n_best + rank].text != NULL;
        size += strlen(ranked(parts + i * n_best, rank)->text) + 1;
    }
    if (!exists)
        return OK;
    TRY(ALLOCATE(joined->text, size));
    char *end = joined->text;
    for (size_t i = 0; i < count; i++) {
        const Translation *part = ranked(parts + i * n_best, rank);
        bool continues_word = ends_in_wide_stop(joined->text, (size_t)(end - joined->text));
        if (i > 0 && !continues_word)
            *end++ = ' ';
        end = stpcpy(end, part->text);
        TRY(append(joined, part, continues_word));
    }
    return OK;
}
