// Chooses what the model is shown for a slot: something of its sort that training taught it to copy.
#include "seq2seq/text/reading.h"

#include <strings.h>

typedef enum { SORT_NAME, SORT_NUMBER, SORT_PLACEHOLDER, SORT_NOUN } Sort;

static const char *candidate(const Language *language, Sort sort, int index) {
    const CopyRules *rules = &language->lexicon->rules;
    if (sort == SORT_NOUN)
        return index < NOUNS ? language->rules.nouns[index].source : "";
    return sort == SORT_NAME     ? rules->names[index]
           : sort == SORT_NUMBER ? rules->numbers[index]
                                 : language->rules.placeholders[index];
}

// In any case, at the start of a word; a number, as the whole of one.
static bool occurs(const Segment *segment, const char *text) {
    const char *line = segment->line;
    size_t size = strlen(text);
    for (size_t at = segment->range.start; at + size <= segment->range.end; at++)
        if ((line[at] | ' ') == (*text | ' ') && strncasecmp(line + at, text, size) == 0 &&
            !word_continues(code_before(line, at), code_at(text)) &&
            !(is_digit(*text) && is_digit(code_at(line + at + size))))
            return true;
    return false;
}

StandIns stand_ins_for(const Language *language, const Segment *segment, int variant) {
    StandIns stand_ins = {language, segment, variant, {0}, {0}};
    for (Sort sort = SORT_NAME; segment->spans.count && sort <= SORT_NOUN; sort++)
        for (int i = 0; i < STAND_INS; i++) {
            const char *text = candidate(language, sort, i);
            stand_ins.barred[sort] |= (unsigned)(!*text || (sort != SORT_PLACEHOLDER && occurs(segment, text))) << i;
        }
    return stand_ins;
}

static bool is_year(const char *text, size_t size) {
    return size == 4 && is_among(*text, "12") && strspn(text, "0123456789") >= size;
}

// A 2 in place of a year may read as the year of an era, which the model learned to drop.
static bool would_be_converted(const StandIns *stand_ins, const Span *span, const char *text) {
    return number_conversion(stand_ins->language->habits, stand_ins->segment->line, span->range, text, strlen(text)) !=
           CONVERSION_RARE;
}

// A year reads otherwise than an amount, so at first each gets its like. Later variants avoid single digits,
// which are often spelled out.
static bool suits(const StandIns *stand_ins, Sort sort, const Span *span, const char *text) {
    const char *line = stand_ins->segment->line;
    if (sort == SORT_PLACEHOLDER)
        return placeholder_at(text, 0).counts == span->counts;
    if (sort == SORT_NAME)
        return true;
    if (would_be_converted(stand_ins, span, text))
        return false;
    if (stand_ins->variant == 0)
        return is_year(text, strlen(text)) ==
               (span->kind == SPAN_NUMBER && is_year(line + span->range.start, range_size(span->range)));
    return strlen(text) == 2 || strlen(text) == 3;
}

// Each variant passes over as many of the best as its number. NULL if the sort has none.
static const char *take(StandIns *stand_ins, Sort sort, const Span *span) {
    const unsigned all = (1U << STAND_INS) - 1;
    if ((stand_ins->barred[sort] | stand_ins->used[sort]) == all || sort == SORT_PLACEHOLDER)
        stand_ins->used[sort] = 0;
    int skipped = sort == SORT_PLACEHOLDER ? 0 : stand_ins->variant - (sort == SORT_NUMBER && stand_ins->variant > 0);
    int chosen = -1;
    for (int i = 0; i < STAND_INS; i++) {
        if ((stand_ins->barred[sort] | stand_ins->used[sort]) >> i & 1)
            continue;
        bool suited = suits(stand_ins, sort, span, candidate(stand_ins->language, sort, i));
        chosen = suited || chosen < 0 ? i : chosen;
        if (suited && skipped-- == 0)
            break;
    }
    if (chosen < 0)
        return NULL;
    stand_ins->used[sort] |= 1U << chosen;
    return candidate(stand_ins->language, sort, chosen);
}

static bool was_learned(const Language *language, const char *text, size_t size) {
    for (int i = 0; i < STAND_INS; i++)
        if (strlen(language->rules.placeholders[i]) == size && memcmp(language->rules.placeholders[i], text, size) == 0)
            return true;
    return false;
}

// In "{0} dogs" it is one, and the first variant then loses the dogs.
static bool is_tried_as_count(const StandIns *stand_ins, const Span *span) {
    const char *after = stand_ins->segment->line + span->range.end;
    return span->untyped && stand_ins->variant == 1 && is_letter(code_at(after + (*after == ' ')));
}

// A model that learned placeholders copies them more surely than any name.
static const char *take_copied(StandIns *stand_ins, const Span *span) {
    const char *text = stand_ins->segment->line + span->range.start, *taken = NULL;
    bool first = stand_ins->variant == 0;
    if (span->may_change || (first && span->known && span->kind == SPAN_NUMBER) ||
        (first && was_learned(stand_ins->language, text, range_size(span->range))))
        return NULL;
    if (span->kind == SPAN_PLACEHOLDER ? stand_ins->variant < 2 : stand_ins->variant == 1)
        taken = take(stand_ins, SORT_PLACEHOLDER, span);
    bool counts = span->kind == SPAN_NUMBER || span->counts || is_tried_as_count(stand_ins, span);
    taken = taken ? taken : take(stand_ins, counts ? SORT_NUMBER : SORT_NAME, span);
    if (!taken && span->kind != SPAN_NUMBER)
        taken = take(stand_ins, SORT_PLACEHOLDER, span);
    if (taken && span->kind == SPAN_NUMBER && would_be_converted(stand_ins, span, taken))
        return NULL;
    return taken || span->kind == SPAN_NUMBER ? taken : take(stand_ins, counts ? SORT_NAME : SORT_NUMBER, span);
}

// Or an adjective.
static bool follows_article(const StandIns *stand_ins, const Span *span) {
    const Segment *segment = stand_ins->segment;
    size_t end = span->range.start;
    for (const Span *mark = span; mark > segment->spans.items && span_is_mark(--mark) && mark->range.end == end;)
        end = mark->range.start;
    while (end > segment->range.start && segment->line[end - 1] == ' ')
        end--;
    if (end == segment->range.start)
        return false;
    size_t start = word_start(segment->line, step_back(segment->line, end));
    return habits_traits(stand_ins->language->habits, segment->line + start, end - start) & TRAIT_BEFORE_NOUN;
}

// A noun reads best after an article, and as the subject where training had few names. The last variant tries something
// else.
static bool wants_noun(const StandIns *stand_ins, const Span *span) {
    const HabitRules *rules = &stand_ins->language->rules;
    if (span->kind == SPAN_NUMBER || span->kind == SPAN_NAME || span->counts || !*rules->nouns[0].source ||
        (span->kind != SPAN_TERM && *rules->placeholders[0]))
        return false;
    const Lexicon *lexicon = stand_ins->language->lexicon;
    bool trusts_names = lexicon_knows(lexicon, lexicon->rules.names[0], strlen(lexicon->rules.names[0]));
    bool opens = span->range.start == stand_ins->segment->range.start;
    return stand_ins->variant < MOST_VARIANTS - 2 && !is_tried_as_count(stand_ins, span) &&
           (opens ? !trusts_names : follows_article(stand_ins, span));
}

StandIn stand_ins_next(StandIns *stand_ins, const Span *span) {
    unsigned gone = stand_ins->barred[SORT_NOUN] | stand_ins->used[SORT_NOUN];
    for (int i = 0; i < NOUNS && wants_noun(stand_ins, span); i++) {
        int index = (i + stand_ins->variant) % NOUNS;
        const Noun *noun = &stand_ins->language->rules.nouns[index];
        if (gone >> index & 1)
            continue;
        stand_ins->used[SORT_NOUN] |= 1U << index;
        return (StandIn){noun->source, noun->target};
    }
    const char *copied = take_copied(stand_ins, span);
    return (StandIn){copied, copied};
}
