// Makes each slot come exactly once, whatever the model did with its stand-in.
#include "seq2seq/text/rendition.h"

// In bytes. A name may gain an ending, as in a genitive; one too long to begin other words by chance may gain any.
enum { LONGEST_ENDING = 2, DISTINCT_NAME = 4 };

// What each repair counts, when hypotheses are compared.
enum { REPLACED = 1, REMOVED = 2, REORDERED = 2, OVERRULED = 3, GUESSED = 4 };

static const float LEAST_ATTENTION = 0.2F; // of a word that is taken for what became of a stand-in

typedef struct {
    Language *language;
    const Segment *segment;
    const Span *spans;
    int count;
    const Reading *reading;
    Rendition *rendition;
    Draft *draft;
    bool *placed; // [count]
    Units units;
} Filler;

static bool comes_from(Origin origin, const Span *span) {
    return origin.source >= span->range.start && origin.source < span->range.end;
}

static bool is_free(const Draft *draft, Range range) {
    return draft->origins[range.start].span == NO_SPAN && draft->origins[range.end - 1].span == NO_SPAN;
}

// The parts of a name get single spaces.
static Status put(Filler *filler, int index, Range range) {
    const Span *span = &filler->spans[index];
    Origin origin = {span->range.start, CERTAIN, index, false};
    filler->placed[index] = true;
    if (span->kind == SPAN_TERM)
        return draft_replace(filler->draft, range, span->text, strlen(span->text), origin);
    TRY(draft_copy(filler->draft, range, filler->segment->line, span->range, origin));
    for (size_t at = range.start + range_size(span->range); span->kind == SPAN_NAME && --at > range.start;) {
        char *text = filler->draft->text.text;
        if (text[at] == '\t')
            text[at] = ' ';
        TRY(draft_replace(filler->draft, (Range){at, at + (text[at] == ' ' && text[at + 1] == ' ')}, "", 0, origin));
    }
    return OK;
}

static Status warn(Filler *filler, int index, const char *complaint) {
    Range range = filler->spans[index].range;
    return warnings_add_span(&filler->rendition->warnings, filler->segment->line + range.start, range_size(range),
                             complaint);
}

// The 2 of 12 and of 2.5 is no number.
static bool is_whole_number(const char *text, Range range) {
    bool after_digits = is_digit(code_before(text, range.start)) || (is_among(code_before(text, range.start), ".,:") &&
                                                                     is_digit(code_before(text, range.start - 1)));
    return !after_digits && !is_digit(code_at(text + range.end + is_among(text[range.end], ".,:")));
}

// An ending on a number's stand-in, as in "2012er", says nothing of the number, unless that has one too.
static bool takes_ending(const char *line, const Span *span) {
    return span->kind == SPAN_NAME ||
           (span->kind == SPAN_NUMBER && (span->known || is_letter(code_at(line + span->range.end))));
}

// The next place, from `from` on, where the model wrote what was expected of a span. Letters that it added are part of
// the place, unless the span can take an ending.
static bool find_expected(const Filler *filler, int index, size_t from, bool inflected, Range *found) {
    const Span *span = &filler->spans[index];
    const char *text = filler->draft->text.text, *expected = line_list_at(&filler->reading->expected, (size_t)index);
    size_t size = strlen(expected);
    bool is_number = is_digit(code_before(expected, size)), is_sign = !is_word_part(code_at(expected));
    inflected &= !(span->kind == SPAN_TERM && filler->reading->plain_terms);
    for (const char *at = text + from; (at = strstr(at, expected)); at++) {
        Range range = {(size_t)(at - text), (size_t)(at - text) + size};
        bool goes_on = word_continues(code_before(text, range.end), code_at(text + range.end)) &&
                       filler->draft->origins[range.end].span == NO_SPAN;
        size_t ending = goes_on ? word_end(text, range.end) - range.end : 0;
        bool begins = !word_continues(code_before(text, range.start), code_at(at)) ||
                      filler->draft->origins[range.start - 1].span != NO_SPAN;
        if (!is_free(filler->draft, range) || !(is_number && !is_sign ? is_whole_number(text, range) : begins))
            continue;
        if (ending && !is_number && !is_sign && (!inflected || (size < DISTINCT_NAME && ending > LONGEST_ENDING)))
            continue;
        *found = (Range){range.start, range.end + (is_sign || takes_ending(filler->segment->line, span) ? 0 : ending)};
        if (is_free(filler->draft, *found))
            return true;
    }
    return false;
}

// Of the places, the one that attended most to the span.
static bool find_attending(const Filler *filler, int index, Range *best) {
    float most = 0;
    for (Range found = {0}; find_expected(filler, index, found.end, true, &found);) {
        Origin origin = draft_origin(filler->draft, found);
        if (comes_from(origin, &filler->spans[index]) && origin.weight > most) {
            most = origin.weight;
            *best = found;
        }
    }
    return most > 0;
}

// Several spans may share a stand-in. Attention tells them apart, unless they have an order to keep.
static Status replace_stand_ins(Filler *filler) {
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < filler->count; i++) {
            Range found = {0};
            if (filler->placed[i] || (pass == 0 && filler->spans[i].ordered &&
                                      !is_word_part(code_at(line_list_at(&filler->reading->expected, (size_t)i)))))
                continue;
            if (pass == 0 ? find_attending(filler, i, &found) : find_expected(filler, i, 0, pass == 2, &found))
                TRY(put(filler, i, found));
        }
    return OK;
}

// With a space beside it, and the comma or hyphen that would be left over.
static Status remove_range(Filler *filler, Range range) {
    const char *text = filler->draft->text.text;
    filler->rendition->repairs += REMOVED;
    range.end += text[range.end] == '-' && is_free(filler->draft, (Range){range.end, range.end + 1});
    bool follows_space = range.start > 0 && text[range.start - 1] == ' ';
    if (!is_word_part(code_at(text + range.end))) {
        range.start -= follows_space;
        range.start -= range.start > 0 && is_among(text[range.start - 1], ",-") &&
                       is_free(filler->draft, (Range){range.start - 1, range.start});
    }
    range.end += range.start == 0 && text[range.end] == ' ';
    return draft_replace(filler->draft, range, "", 0, (Origin){0});
}

static int first_missing_placeholder(const Filler *filler) {
    for (int i = 0; i < filler->count; i++)
        if (!filler->placed[i] && filler->spans[i].kind == SPAN_PLACEHOLDER)
            return i;
    return -1;
}

// One that the source lacks would crash a program. It is what became of a missing one, or it goes.
static Status settle_stray_placeholders(Filler *filler) {
    Draft *draft = filler->draft;
    if (!*filler->language->rules.placeholders[0] && first_missing_placeholder(filler) < 0)
        return OK;
    for (size_t at = 0; (at += strcspn(draft->text.text + at, "%{")) < draft->text.size;) {
        const char *text = draft->text.text;
        Range stray = placeholder_at(text, at).range;
        int missing = first_missing_placeholder(filler);
        if (!range_size(stray) || !is_free(draft, stray) || is_digit(code_before(text, at)) ||
            habits_traits(filler->language->habits, text + at, range_size(stray)) & TRAIT_REWRITTEN) {
            at++;
            continue;
        }
        filler->rendition->repairs += REPLACED;
        TRY(missing < 0 ? remove_range(filler, stray) : put(filler, missing, stray));
        at = at < 2 ? 0 : at - 2;
    }
    return OK;
}

static bool unit_comes_from(const Unit *unit, const Span *span) {
    return unit->origin.span == NO_SPAN && unit->origin.weight < CERTAIN && comes_from(unit->origin, span);
}

static const Unit *most_attending_word(const Units *units, const Span *span) {
    const Unit *best = NULL;
    for (size_t i = 0; i < units->count; i++) {
        const Unit *unit = &units->items[i];
        if (unit->is_word && unit_comes_from(unit, span) && (!best || unit->origin.weight > best->origin.weight))
            best = unit;
    }
    return best;
}

// With the words that are joined to it and attended to the span too.
static Range widen(const Units *units, const Unit *word, const Span *span) {
    Range range = word->range;
    for (const Unit *unit = word; unit > units->items && !unit->spaced && unit_comes_from(unit - 1, span); unit--)
        range.start = unit[-1].is_word ? unit[-1].range.start : range.start;
    for (const Unit *unit = word + 1;
         unit < units->items + units->count && !unit->spaced && unit_comes_from(unit, span); unit++)
        range.end = unit->is_word ? unit->range.end : range.end;
    return range;
}

static Status insert(Filler *filler, int index) {
    const Units *units = &filler->units;
    Draft *draft = filler->draft;
    size_t gap = units_best_gap(units, 0, units->count, filler->spans[index].range.start, NULL);
    size_t at = gap ? units->items[gap - 1].range.end : 0;
    bool before_word = gap < units->count && !units->items[gap].spaced && (gap == 0 || units->items[gap].is_word);
    Origin space = {.span = NO_SPAN};
    TRY(draft_replace(draft, (Range){at, at}, "  ", (size_t)(gap > 0) + before_word, space));
    at += gap > 0;
    filler->rendition->repairs += GUESSED;
    TRY(warn(filler, index, "was lost by the model, and is put back where it may not belong"));
    return put(filler, index, (Range){at, at});
}

// The model translated a term in its own way. That gives way, and the rest of the sentence stands, if attention is
// sure of it: one run of about as many words, for words that the model knows.
static Status overrule(Filler *filler, int index, const Unit *word) {
    const Span *span = &filler->spans[index];
    const Units *units = &filler->units;
    Range run = {(size_t)(word - units->items), (size_t)(word - units->items) + 1};
    while (run.start > 0 && unit_comes_from(&units->items[run.start - 1], span))
        run.start--;
    while (run.end < units->count && unit_comes_from(&units->items[run.end], span))
        run.end++;
    while (!units->items[run.start].is_word)
        run.start++;
    while (!units->items[run.end - 1].is_word)
        run.end--;
    int words = count_spaced_words(filler->segment->line + span->range.start, range_size(span->range));
    bool is_sure = span->known;
    for (size_t i = 0; i < units->count; i++)
        is_sure &= (i >= run.start && i < run.end) || !units->items[i].is_word ||
                   !unit_comes_from(&units->items[i], span) || units->items[i].origin.weight < word->origin.weight / 2;
    run.start += begins_with_article(filler->segment, units, run, span->range.start);
    Range range = {units->items[run.start].range.start, units->items[run.end - 1].range.end};
    is_sure &= count_spaced_words(filler->draft->text.text + range.start, range_size(range)) <= words;
    filler->rendition->repairs += is_sure ? 0 : OVERRULED;
    return put(filler, index, range);
}

static bool loses_next_word(const Filler *filler, const Span *span) {
    size_t next = span->range.end + (filler->segment->line[span->range.end] == ' ');
    for (size_t i = 0; i < filler->units.count; i++)
        if (filler->units.items[i].origin.source == next)
            return false;
    return next < filler->segment->range.end && is_letter(code_at(filler->segment->line + next));
}

// Nothing can check a conversion, so it stands. One that is routine, or into a word, is trusted.
static Status judge_conversion(Filler *filler, int index, const Unit *word) {
    if (filler->spans[index].conversion == CONVERSION_ROUTINE ||
        (word && word->origin.weight >= LEAST_ATTENTION &&
         is_letter(code_at(filler->draft->text.text + word->range.start))))
        return OK;
    filler->rendition->repairs += REPLACED;
    return warn(filler, index, "was converted or left out by the model, as the training text does in such a place");
}

// The word that attended to the span is what became of the stand-in. It gives way, unless it is a number spelled out.
static Status place_by_attention(Filler *filler, int index, bool attended) {
    const Span *span = &filler->spans[index];
    TRY(draft_units(filler->draft, &filler->units));
    const Unit *word = most_attending_word(&filler->units, span);
    bool copies_numbers = filler->language->lexicon->rules.copied[COPY_NUMBER];
    if (span->conversion)
        return judge_conversion(filler, index, word);
    if (span->may_change && !attended)
        return OK;
    if (span->may_change && word &&
        !(copies_numbers && is_among(filler->draft->text.text[word->range.start], "0123456789")))
        return OK;
    if (!word || word->origin.weight < LEAST_ATTENTION)
        return insert(filler, index);
    if (span->kind == SPAN_TERM && filler->reading->plain_terms)
        return overrule(filler, index, word);
    bool was_number = is_digit(code_at(line_list_at(&filler->reading->expected, (size_t)index)));
    bool is_spelled = was_number && (span->known || (is_letter(code_at(filler->draft->text.text + word->range.start)) &&
                                                     !loses_next_word(filler, span)));
    filler->rendition->repairs += is_spelled ? 0 : REPLACED;
    return put(filler, index, widen(&filler->units, word, span));
}

// A term that the model wrote twice of its own accord may be right, as may a number or noun that translates another
// word.
static Status remove_repeats(Filler *filler, int index) {
    const Span *span = &filler->spans[index];
    if (span_is_mark(span) || (span->kind == SPAN_TERM && filler->reading->plain_terms) ||
        (span->may_change && !filler->language->lexicon->rules.copied[COPY_NUMBER]))
        return OK;
    const char *expected = line_list_at(&filler->reading->expected, (size_t)index);
    bool is_word = is_digit(code_at(expected)) || !strstr(filler->reading->shown.text.text, expected); // or a noun
    for (Range found = {0}; find_expected(filler, index, found.end, false, &found);) {
        Origin origin = draft_origin(filler->draft, found);
        if (is_word && !comes_from(origin, span) && is_letter(code_at(filler->segment->line + origin.source)) &&
            origin.weight > 2 * LEAST_ATTENTION)
            continue;
        TRY(remove_range(filler, found));
        found.end = 0;
    }
    return OK;
}

static bool comes_from_a_number(const Filler *filler, const Unit *unit) {
    for (int i = 0; i < filler->count; i++)
        if (filler->spans[i].kind == SPAN_NUMBER && (filler->placed[i] || !filler->spans[i].conversion) &&
            unit_comes_from(unit, &filler->spans[i]))
            return true;
    return false;
}

// A further number that the model made of one in the source.
static Status remove_invented_numbers(Filler *filler) {
    if (!filler->language->lexicon->rules.copied[COPY_NUMBER])
        return OK;
    TRY(draft_units(filler->draft, &filler->units));
    for (size_t i = filler->units.count, limit = SIZE_MAX; i-- > 0;) {
        const Unit *unit = &filler->units.items[i];
        if (unit->range.end > limit || !is_among(filler->draft->text.text[unit->range.start], "0123456789") ||
            !comes_from_a_number(filler, unit))
            continue;
        TRY(remove_range(filler, unit->range));
        limit = unit->range.start < 2 ? 0 : unit->range.start - 2;
    }
    return OK;
}

// The slot that a unit is, if the model read a stand-in that could mislead it; or NULL.
static const Span *odd_slot(const Filler *filler, const Unit *unit) {
    const Span *span = unit->origin.span == NO_SPAN ? NULL : &filler->spans[unit->origin.span];
    bool is_plain =
        !span || span->kind == SPAN_NAME || (span->kind == SPAN_TERM ? filler->reading->plain_terms : span->known);
    return is_plain ? NULL : span;
}

// A name in an odd place makes the model drop the next word, or add a hyphen or noun, as in "Tom- und" and "Tom-Mann",
// which then goes.
static Status find_flaws(Filler *filler) {
    TRY(draft_units(filler->draft, &filler->units));
    const Unit *units = filler->units.items;
    for (size_t i = filler->units.count; i-- > 0;) {
        const Span *span = odd_slot(filler, &units[i]);
        const char *text = filler->draft->text.text;
        filler->rendition->flaws += span && span->untyped && loses_next_word(filler, span);
        if (!span || i + 2 >= filler->units.count || units[i + 1].spaced ||
            filler->segment->line[span->range.end] == '-' || text[units[i + 1].range.start] != '-' ||
            units[i + 1].origin.span != NO_SPAN)
            continue;
        bool dangles = units[i + 2].spaced;
        if (dangles && span->kind == SPAN_NUMBER) // "20- und 30-jährige"
            continue;
        filler->rendition->flaws++;
        if (dangles || (span->kind != SPAN_NUMBER && unit_comes_from(&units[i + 2], span) &&
                        is_upper(code_at(text + units[i + 2].range.start)))) {
            Range added = {units[i].range.end, units[i + 2 - dangles].range.end};
            TRY(draft_replace(filler->draft, added, "", 0, (Origin){0}));
        }
    }
    return OK;
}

// A slot that opens the source has no article. One that the model gave a noun goes; before a name it may be meant.
static Status check_opening(Filler *filler) {
    const Unit *units = filler->units.items;
    const Span *span = filler->units.count > 1 ? odd_slot(filler, &units[1]) : NULL;
    if (!span || span->range.start != filler->segment->range.start || !units[0].is_word ||
        units[0].origin.span != NO_SPAN)
        return OK;
    if (filler->reading->opens_with_noun && units[1].spaced && unit_comes_from(units, span))
        return draft_replace(filler->draft, (Range){0, units[1].range.start}, "", 0, (Origin){0});
    filler->rendition->flaws += unit_comes_from(units, span);
    return OK;
}

// printf takes its arguments in order, so its placeholders trade places until they are in the source's.
static Status restore_order(Filler *filler) {
    TRY(draft_units(filler->draft, &filler->units));
    int due = filler->count;
    for (size_t i = filler->units.count; i-- > 0;) {
        const Unit *unit = &filler->units.items[i];
        if (unit->origin.span == NO_SPAN || !filler->spans[unit->origin.span].ordered)
            continue;
        while (due > 0 && !filler->spans[--due].ordered)
            ;
        if (unit->origin.span == due)
            continue;
        filler->rendition->repairs += REORDERED;
        TRY(warn(filler, due, "keeps its order among the placeholders, although the model changed it"));
        TRY(put(filler, due, unit->range));
    }
    return OK;
}

static Status fill(Filler *filler, bool attended) {
    TRY(ALLOCATE(filler->placed, filler->count));
    for (int i = 0; i < filler->count; i++)
        filler->placed[i] = span_is_mark(&filler->spans[i]);
    TRY(replace_stand_ins(filler));
    TRY(settle_stray_placeholders(filler));
    for (int i = 0; i < filler->count; i++)
        if (!filler->placed[i])
            TRY(place_by_attention(filler, i, attended));
    for (int i = 0; i < filler->count; i++)
        TRY(remove_repeats(filler, i));
    TRY(attended ? remove_invented_numbers(filler) : OK);
    TRY(find_flaws(filler));
    TRY(check_opening(filler));
    return restore_order(filler);
}

Status rendition_fill_slots(Language *language, const Segment *segment, const Reading *reading, bool attended,
                            Rendition *rendition) {
    Filler filler = {language, segment,   segment->spans.items,      (int)segment->spans.count,
                     reading,  rendition, .draft = &rendition->draft};
    Status status = fill(&filler, attended);
    free(filler.placed);
    free(filler.units.items);
    return status;
}
