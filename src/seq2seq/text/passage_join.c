// Joins the translations of a line's segments, with all that stood between them.
#include "seq2seq/text/passage.h"

#include "io/tokenizer/spm.h"
#include "seq2seq/text/entries.h"
#include "seq2seq/text/unseen_warnings.h"

typedef struct {
    Passage *passage;
    const char *line; // without its tags
    size_t size;
    Draft draft;
    Translation *translation;
} Joiner;

static const Origin COPIED = {.weight = CERTAIN, .span = NO_SPAN};

static size_t skip_spaces(const char *line, size_t at) {
    while (is_space(code_at(line + at)))
        at += step_at(line + at);
    return at;
}

// Spaces come single, and only between the sentences of a script that has them. A correction keeps its own.
static Status add_between(Joiner *joiner, Range range) {
    Draft *draft = &joiner->draft;
    const char *line = joiner->line;
    if (joiner->passage->options.cutting.language->task.corrects)
        return draft_copy(draft, draft_end(draft), line, range, COPIED);
    bool inner = range.start > 0 && range.end < joiner->size;
    bool wants_space = inner && !ends_in_wide_stop(draft->text.text, draft->text.size);
    if (skip_spaces(line, range.start) >= range.end && range.start > 0)
        return wants_space ? draft_add(draft, " ", 1, COPIED) : OK;
    // The source may need no space where the target does.
    bool lacks_space = wants_space && code_before(line, range.start) >= 0x80 &&
                       is_pause(code_before(line, range.start)) && !memchr(line + range.start, ' ', range_size(range));
    bool closes = line[range.start] == '<' && line[range.start + 1] == '/';
    TRY(draft_add(draft, " ", lacks_space && !closes, COPIED));
    TRY(draft_copy(draft, draft_end(draft), line, range, COPIED));
    return draft_add(draft, " ", lacks_space && closes, COPIED);
}

// Bytes that spell one character count once, and spaces not at all.
static bool is_mostly_unknown(const Tokenizer *tokenizer, Sentence sentence) {
    int unknown = 0, known = 0;
    for (int i = 0; i + 1 < sentence.length && 2 * known < sentence.length; i++) {
        const char *piece = tokenizer_piece(tokenizer, sentence.ids[i]);
        if (token_is_unknown(tokenizer, sentence.ids[i]))
            unknown += !is_among(piece[3], "89AB");
        else
            known += strcmp(piece, SPM_SPACE) != 0;
    }
    return unknown > known;
}

static Status add_candidate(Joiner *joiner, const Candidate *candidate, bool *unknown) {
    Translation *translation = joiner->translation;
    Passage *passage = joiner->passage;
    Sentence source = sentence_list_at(&passage->sentences, candidate->sentence);
    Language *language = passage->options.cutting.language;
    Variant variant = passage->variants[candidate->sentence];
    const Segment *segment = &passage->segments.items[variant.segment];
    *unknown |= is_mostly_unknown(language->tokenizer, source);
    if (passage->options.tagged && !*segment->tags && !language->task.tags_optional)
        TRY(warnings_add(&translation->warnings, WARNING_UNTAGGED,
                         "the model was trained with tags, and the line has none: put them after a tab"));
    TRY(warn_of_unseen(language, segment, variant.round, source, &passage->reading, &translation->warnings));
    translation->logprob += candidate->logprob;
    translation->penalty += candidate->penalty;
    translation->cut_short |= candidate->cut_short;
    TRY(ids_append(&translation->source, source.ids, (size_t)source.length));
    TRY(ids_append(&translation->target, candidate->target.ids, candidate->target.count));
    TRY(warnings_append(&translation->warnings, &candidate->rendition.warnings));
    if (candidate->cut_short)
        TRY(warnings_add(&translation->warnings, WARNING_CAPPED, "the translation reached the cap on its length"));
    return draft_append(&joiner->draft, &candidate->rendition.draft);
}

static Status add_copy(Joiner *joiner, const Segment *segment) {
    Rendition copy = {.draft.traced = joiner->draft.traced};
    Status status = rendition_copy(segment, &copy);
    if (!status)
        status = draft_append(&joiner->draft, &copy.draft);
    rendition_free(&copy);
    if (status || segment->copied)
        return status;
    return warnings_add_span(&joiner->translation->warnings, segment->line + segment->range.start,
                             range_size(segment->range), "is left untranslated: the model wrote nothing for it");
}

// True for a placeholder of ICU's with branches, such as {n, plural, one {a dog} other {# dogs}}.
static bool holds_words(const char *line, const Span *span) {
    const char *text = line + span->range.start;
    size_t size = range_size(span->range);
    const char *comma =
        span->kind == SPAN_PLACEHOLDER && *text == '{' && text[1] != '{' ? memchr(text, ',', size) : NULL;
    return comma && memchr(comma, '{', size - (size_t)(comma - text));
}

static Status warn_of_branches(const Segment *segment, Warnings *warnings) {
    for (size_t i = 0; i < segment->spans.count; i++) {
        const Span *span = &segment->spans.items[i];
        if (holds_words(segment->line, span))
            TRY(warnings_add_span(warnings, segment->line + span->range.start, range_size(span->range),
                                  "is kept whole, so the words inside it are not translated"));
    }
    return OK;
}

// Its translation of this rank, or else the worst that there is.
static Status add_segment(Joiner *joiner, size_t index, size_t rank) {
    const Segment *segment = &joiner->passage->segments.items[index];
    const Shortlist *list = &joiner->passage->shortlists[index];
    Warnings *warnings = &joiner->translation->warnings;
    bool unknown = segment->unknown;
    TRY(list->count ? add_candidate(joiner, &list->items[rank < list->count ? rank : list->count - 1], &unknown)
                    : add_copy(joiner, segment));
    if (joiner->passage->options.cutting.language->task.corrects)
        return OK;
    if (segment->severed)
        TRY(warnings_add(warnings, WARNING_SEVERED,
                         "a sentence was too long for the model, and is translated in parts"));
    return unknown ? warnings_add(warnings, WARNING_UNKNOWN, "most of a sentence is unknown to the model") : OK;
}

// Words lie between spaces, in the line and in its translation.
static Status align(Joiner *joiner) {
    const char *line = joiner->line, *text = joiner->draft.text.text;
    int32_t *words = NULL; // [joiner->size]: the word that each byte is part of, or comes after
    TRY(ALLOCATE(words, joiner->size));
    for (size_t at = 0, begun = 0; at < joiner->size; at++) {
        begun += !is_among(line[at], " \t") && (at == 0 || is_among(line[at - 1], " \t"));
        words[at] = (int32_t)at_least_one(begun) - 1;
    }
    Status status = OK;
    for (size_t at = strspn(text, " \t"), end; !status && text[at]; at = end + strspn(text + end, " \t")) {
        end = at + strcspn(text + at, " \t");
        status =
            id_list_add(&joiner->translation->alignment, words[draft_origin(&joiner->draft, (Range){at, end}).source]);
    }
    free(words);
    return status;
}

static Status hand_over(Joiner *joiner) {
    TRY(draft_add(&joiner->draft, "", 0, COPIED));
    TRY(joiner->draft.traced ? align(joiner) : OK);
    joiner->translation->text = joiner->draft.text.text;
    joiner->draft.text = (TextBuffer){0};
    joiner->translation++;
    return OK;
}

static bool keeps_as_it_is(const Passage *passage, size_t line) {
    for (size_t i = passage->firsts[line]; i < passage->firsts[line + 1]; i++) {
        const Segment *segment = &passage->segments.items[i];
        for (size_t span = 0; span < segment->spans.count; span++)
            if (segment->spans.items[span].kind == SPAN_TERM)
                return false;
        if (!segment->copied || segment->unknown)
            return false;
    }
    return true;
}

static Status add_segments(Joiner *joiner, size_t line, size_t rank) {
    const Passage *passage = joiner->passage;
    Language *language = passage->options.cutting.language;
    for (size_t i = passage->firsts[line]; i < passage->firsts[line + 1]; i++) {
        const Segment *segment = &passage->segments.items[i];
        Warnings *warnings = &joiner->translation->warnings;
        TRY(language->task.corrects ? warn_of_unseen_letters(language, segment, warnings)
                                    : warn_of_branches(segment, warnings));
    }
    if (keeps_as_it_is(passage, line))
        return draft_copy(&joiner->draft, draft_end(&joiner->draft), joiner->line, (Range){0, joiner->size}, COPIED);
    size_t at = 0;
    for (size_t i = passage->firsts[line]; i < passage->firsts[line + 1]; i++) {
        TRY(add_between(joiner, (Range){at, passage->segments.items[i].range.start}));
        TRY(add_segment(joiner, i, rank));
        at = passage->segments.items[i].range.end;
    }
    return add_between(joiner, (Range){at, joiner->size});
}

static Status add_variant(Joiner *joiner, const char *variant) {
    Origin origin = COPIED;
    origin.source = skip_spaces(joiner->line, 0);
    TRY(draft_copy(&joiner->draft, draft_end(&joiner->draft), joiner->line, (Range){0, origin.source}, COPIED));
    return draft_add(&joiner->draft, variant, strlen(variant), origin);
}

static bool is_new(const Translation *first, const Joiner *joiner) {
    for (; first < joiner->translation; first++)
        if (strcmp(first->text, joiner->draft.text.text) == 0)
            return false;
    return true;
}

static void forget_translation(Joiner *joiner) {
    Translation *translation = joiner->translation;
    translation->logprob = translation->penalty = 0;
    translation->cut_short = false;
    translation->source.count = translation->target.count = joiner->draft.text.size = 0;
    warnings_free(&translation->warnings);
}

static Status join_line(Joiner *joiner, size_t line) {
    Passage *passage = joiner->passage;
    const PassageOptions *options = &passage->options;
    const Translation *first = joiner->translation;
    const char *variants[MOST_RANKS];
    size_t count = 0, ranks = 1;
    if (options->cutting.glossary)
        TRY(entry_look_up(options->cutting.language, options->cutting.glossary, line_list_at(passage->lines, line),
                          variants, options->n_best, &count));
    for (size_t i = 0; i < count; i++) {
        TRY(add_variant(joiner, variants[i]));
        TRY(hand_over(joiner));
    }
    for (size_t i = passage->firsts[line]; i < passage->firsts[line + 1]; i++) {
        shortlist_rank(&passage->shortlists[i]);
        ranks = passage->shortlists[i].count > ranks ? passage->shortlists[i].count : ranks;
    }
    for (size_t rank = 0; rank < ranks && joiner->translation < first + options->n_best; rank++) {
        TRY(add_segments(joiner, line, rank));
        bool is_translated = !count || joiner->translation->target.count;
        if (is_translated && (options->sampled || is_new(first, joiner)))
            TRY(hand_over(joiner));
        else
            forget_translation(joiner);
    }
    return OK;
}

Status passage_join(Passage *passage, Translation *translations) {
    Joiner joiner = {passage, .draft.traced = passage->options.aligned};
    Status status = OK;
    for (size_t line = 0; !status && line < passage->lines->count; line++) {
        joiner.line =
            passage->options.tagged ? line_list_at(&passage->parted, 2 * line) : line_list_at(passage->lines, line);
        joiner.size = strlen(joiner.line);
        joiner.translation = translations + line * passage->options.n_best;
        status = join_line(&joiner, line);
    }
    draft_free(&joiner.draft);
    return status ? status : language_status(passage->options.cutting.language);
}
