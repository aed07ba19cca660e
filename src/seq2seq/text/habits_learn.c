#include "seq2seq/text/habits_learn.h"

#include "io/text/spaces.h"
#include "seq2seq/text/nouns.h"
#include "seq2seq/text/sentence_ends.h"

enum {
    MOST_LINES = 200000,    // are read, from all over the text
    LONGEST_TARGET = 4096,  // in bytes; it is searched once for each of its source's spans
    FEWEST_SIGHTINGS = 3,   // of a word or span, to say anything but its case
    FEWEST_CARRIED = 10,    // copies of a placeholder that the model is trusted with
    FEWEST_IN_SETTING = 20, // numbers, for the model to have learned what becomes of them
    FEWEST_IN_ROUTINE = 100,
    UNSPACED_LETTERS = 12, // in the average line of a script without spaces, which are then sentences
    MOST_SENTENCES = 255,
    MEASURED_LINES = 2000,
    LONGEST_ABBREVIATION = 12, // in bytes
};

// Of a word, whatever its case; of a span; or of a setting of numbers, which has no text.
typedef struct {
    uint32_t hash;
    const char *text;
    size_t size;
    size_t seen, lower, capital, upper, opens;
    size_t dotted, goes_on; // before a dot inside its line; and then before what opens no sentence
    size_t as_span, copied;
    size_t numbers, converted;
    bool is_placeholder, before_noun;
} Tally;

typedef struct {
    size_t lines, cased, capitals, with_capital, letterless, irregular, dotless, stopped;
    size_t unspaced_letters[SIDE_COUNT], target_spaces;
    size_t by_sentences[MOST_SENTENCES + 1];
} LineCounts;

typedef struct {
    Language language;
    const LineList *sources, *targets;
    size_t stride;
    StringTable hashes; // numbers the tallies
    Tally *tallies;
    size_t count, capacity;
    LineCounts counts;
    Spans spans;
    TextBuffer line;
    LineList leaders;
} Survey;

static Status tally_by_hash(Survey *survey, uint32_t hash, const char *text, size_t size, Tally **tally) {
    size_t index;
    TRY(string_table_intern(&survey->hashes, (const char *)&hash, sizeof hash, &index));
    if (index == survey->count) {
        TRY(RESERVE(survey->tallies, survey->capacity, index + 1));
        survey->tallies[survey->count++] = (Tally){hash, text, .size = size};
    }
    *tally = &survey->tallies[index];
    return OK;
}

static Status tally_of(Survey *survey, const char *text, size_t size, Tally **tally) {
    return tally_by_hash(survey, word_hash(text, size), text, size, tally);
}

typedef struct {
    size_t lower, upper, letters, unspaced, spaces;
} Characters;

static Characters count_characters(const char *text, size_t size) {
    Characters count = {0};
    for (const char *at = text; at < text + size; at += step_at(at)) {
        int32_t code = code_at(at);
        count.lower += is_lower(code);
        count.upper += is_upper(code);
        count.letters += is_letter(code);
        count.unspaced += is_unspaced(code);
        count.spaces += code == ' ';
    }
    return count;
}

// Returns true for a line in capitals.
static bool count_line(LineCounts *counts, const char *source, const char *target) {
    Characters from = count_characters(source, strcspn(source, "\t")), to = count_characters(target, strlen(target));
    bool capitals = from.upper > 1 && from.upper == from.letters;
    counts->lines++;
    counts->cased += from.lower || from.upper;
    counts->capitals += capitals;
    counts->with_capital += from.upper > 0;
    counts->letterless += !from.letters && strcmp(source, target) != 0;
    counts->irregular += strstr(source, "  ") != NULL;
    counts->dotless += strstr(target, "ı") != NULL;
    counts->stopped +=
        is_stop(code_before(source, strcspn(source, "\t"))) && is_stop(code_before(target, strlen(target)));
    counts->unspaced_letters[SIDE_SOURCE] += from.unspaced;
    counts->unspaced_letters[SIDE_TARGET] += to.unspaced;
    counts->target_spaces += to.spaces;
    return capitals;
}

static Status count_words(Survey *survey, const char *line, bool capitals) {
    bool first = true, after_stop = false;
    for (size_t at = 0, end; line[at] && line[at] != '\t'; at = end) {
        int32_t code = code_at(line + at);
        end = word_end(line, at);
        after_stop |= is_stop(code) || is_quote(code) || code == ':';
        if (!is_letter(code) || is_unspaced(code))
            continue;
        Tally *tally;
        TRY(tally_of(survey, line + at, end - at, &tally));
        bool upper = is_upper(code) && is_upper(code_before(line, end)) && end - at > step_at(line + at);
        tally->seen++;
        tally->lower += is_lower(code);
        tally->upper += upper && !capitals;
        tally->capital += is_upper(code) && !upper && !first && !after_stop && !capitals;
        tally->opens += is_upper(code) && first;
        if (line[end] == '.' && line[end + 1] && line[end + 1] != '.') {
            tally->dotted += line[end + 1] == ' ';
            tally->goes_on += line[end + 1] == ',' || (line[end + 1] == ' ' && is_lower(code_at(line + end + 2)));
        }
        first = after_stop = false;
    }
    return OK;
}

// The source without its tags, and its spans.
static Status take_line(Survey *survey, const char *source) {
    survey->spans.count = 0;
    TRY(text_buffer_set(&survey->line, source, strcspn(source, "\t")));
    return spans_find(&survey->language, survey->line.text, &survey->spans);
}

// The 8 of 1875 is no copy of an 8.
static bool holds(const char *target, const char *part, size_t size, bool is_number) {
    for (const char *at = target; (at = strchr(at, *part)); at++)
        if (strncmp(at, part, size) == 0 &&
            (!is_number || (!is_digit(code_before(target, (size_t)(at - target))) && !is_digit(code_at(at + size)))))
            return true;
    return false;
}

static Status count_settings(Survey *survey, NumberSettings settings, bool copied) {
    for (int i = 0; i < settings.count; i++) {
        Tally *tally;
        TRY(tally_by_hash(survey, settings.hashes[i], "", 0, &tally));
        tally->numbers++;
        tally->converted += !copied;
    }
    return OK;
}

static Status count_spans(Survey *survey, const char *source, const char *target) {
    TRY(take_line(survey, source));
    for (size_t i = 0; i < survey->spans.count && strlen(target) <= LONGEST_TARGET; i++) {
        const Span *span = &survey->spans.items[i];
        const char *text = source + span->range.start;
        size_t size = range_size(span->range);
        bool copied = holds(target, text, size, span->kind == SPAN_NUMBER);
        if (span->kind == SPAN_NUMBER)
            TRY(count_settings(survey, number_settings(source, span->range, text, size), copied));
        Tally *tally;
        TRY(tally_of(survey, text, size, &tally));
        tally->as_span++;
        tally->copied += copied;
        tally->is_placeholder = span->kind == SPAN_PLACEHOLDER;
    }
    return OK;
}

// A number that is copied now and then may as well be copied always, since that can be checked.
static unsigned traits_of(const Tally *tally) {
    unsigned traits = tally->before_noun ? TRAIT_BEFORE_NOUN : 0;
    if (tally->upper > tally->lower + tally->capital)
        traits |= TRAIT_UPPER;
    else if (tally->capital > tally->lower)
        traits |= TRAIT_CAPITAL;
    if (tally->size <= LONGEST_ABBREVIATION && 2 * tally->dotted > tally->seen &&
        (tally->dotted >= FEWEST_SIGHTINGS || tally->goes_on))
        traits |= TRAIT_ABBREVIATION;
    if (tally->opens >= FEWEST_SIGHTINGS && tally->opens > tally->capital)
        traits |= TRAIT_OPENER;
    if (tally->as_span >= FEWEST_SIGHTINGS &&
        (is_digit(code_at(tally->text)) ? 10 : 3) * tally->copied < tally->as_span)
        traits |= TRAIT_REWRITTEN;
    if (tally->numbers >= FEWEST_IN_SETTING && 2 * tally->converted > tally->numbers)
        traits |= TRAIT_CONVERTS;
    if (tally->numbers >= FEWEST_IN_ROUTINE && 4 * tally->converted > 3 * tally->numbers)
        traits |= TRAIT_ROUTINE;
    return traits;
}

static int by_hash(const void *left, const void *right) {
    uint32_t a = ((const WordTraits *)left)->hash, b = ((const WordTraits *)right)->hash;
    return (a > b) - (a < b);
}

// A word that had traits keeps them: the earlier text was mostly the larger.
static Status add_traits(Habits *habits, const Survey *survey) {
    WordTraits *words = NULL;
    size_t count = habits->word_count;
    TRY(ALLOCATE(words, count + survey->count));
    if (count)
        memcpy(words, habits->words, count * sizeof *words);
    for (size_t i = 0; i < survey->count; i++) {
        const Tally *tally = &survey->tallies[i];
        if (traits_of(tally) && !habits_traits_by_hash(habits, tally->hash))
            words[count++] = (WordTraits){tally->hash, traits_of(tally)};
    }
    qsort(words, count, sizeof *words, by_hash);
    free(habits->words);
    habits->words = words;
    habits->word_count = count;
    return OK;
}

// Fills the free places with those copied most often. The hash takes %s and %S for one, which does no harm.
static void choose_placeholders(HabitRules *rules, Survey *survey) {
    for (int place = 0; place < STAND_INS; place++) {
        Tally *best = NULL;
        for (size_t i = 0; i < survey->count; i++) {
            Tally *tally = &survey->tallies[i];
            bool is_held = strlen(rules->placeholders[place]) == tally->size &&
                           memcmp(rules->placeholders[place], tally->text, tally->size) == 0;
            tally->is_placeholder &= !is_held;
            if (tally->is_placeholder && tally->size < STAND_IN_BYTES && tally->copied >= FEWEST_CARRIED &&
                5 * tally->copied >= 4 * tally->as_span && (!best || tally->copied > best->copied))
                best = tally;
        }
        if (best && !*rules->placeholders[place]) {
            memcpy(rules->placeholders[place], best->text, best->size);
            best->is_placeholder = false;
        }
    }
}

// A model learned paragraphs if a quarter of its sources are such. It is then given as many sentences as a twentieth
// have.
static Status count_sentences(Survey *survey, uint8_t *most) {
    static const Span NONE[1];
    LineCounts *counts = &survey->counts;
    for (size_t line = 0; line < survey->sources->count; line += survey->stride) {
        TRY(take_line(survey, line_list_at(survey->sources, line)));
        const Span *spans = survey->spans.count ? survey->spans.items : NONE;
        size_t sentences = 0;
        for (Cursor cursor = {survey->line.text, 0, survey->line.size, spans, spans + survey->spans.count};
             cursor.at < cursor.end && sentences < MOST_SENTENCES; sentences++)
            sentence_skip(&survey->language, &cursor);
        counts->by_sentences[sentences]++;
    }
    size_t longer = 0;
    for (*most = MOST_SENTENCES; *most > 1 && 20 * (longer += counts->by_sentences[*most]) < counts->lines;)
        --*most;
    if (4 * (counts->lines - counts->by_sentences[0] - counts->by_sentences[1]) < counts->lines)
        *most = 1;
    return OK;
}

static Status count_percents(const Survey *survey, IdList *ids, size_t counts[UINT8_MAX + 1], size_t *total) {
    const Tokenizer *tokenizer = survey->language.tokenizer;
    for (size_t line = 0; line < survey->sources->count; line += 1 + survey->sources->count / MEASURED_LINES) {
        if (line_list_size_at(survey->sources, line) + line_list_size_at(survey->targets, line) > LONGEST_TARGET)
            continue;
        ids->count = 0;
        TRY(tokenizer_encode(tokenizer, SIDE_SOURCE, line_list_at(survey->sources, line), ids));
        size_t source = ids->count;
        TRY(tokenizer_encode(tokenizer, SIDE_TARGET, line_list_at(survey->targets, line), ids));
        if (source < SHORTEST_MEASURED)
            continue;
        size_t percent = 100 * (ids->count - source) / source;
        counts[percent < UINT8_MAX ? percent : UINT8_MAX]++;
        ++*total;
    }
    return OK;
}

// Four fifths of what all but one target in a hundred have. 0 if no source is long enough to tell.
static Status measure_lengths(const Survey *survey, uint8_t *least_percent) {
    size_t counts[UINT8_MAX + 1] = {0}, total = 0, percent = 0;
    IdList ids = {0};
    Status status = count_percents(survey, &ids, counts, &total);
    free(ids.ids);
    for (size_t shorter = counts[0]; total && 100 * shorter <= total; shorter += counts[++percent])
        ;
    *least_percent = (uint8_t)(4 * percent / 5);
    return status;
}

// The lexicon takes a source without spaces or wide stops, as in Thai, for a list of words, and very short
// sentences too.
static bool is_running_text(const Survey *survey, const HabitRules *rules) {
    const LineCounts *counts = &survey->counts;
    bool writes_sentences = counts->target_spaces >= 2 * counts->lines ||
                            counts->unspaced_letters[SIDE_TARGET] >= UNSPACED_LETTERS * counts->lines;
    return survey->language.lexicon->known || *rules->placeholders[0] || 2 * counts->stopped > counts->lines ||
           (counts->unspaced_letters[SIDE_SOURCE] >= UNSPACED_LETTERS * counts->lines && writes_sentences);
}

static Status learn_nouns(Survey *survey, HabitRules *rules) {
    TRY(nouns_learn(survey->sources, survey->targets, survey->stride, rules->nouns, &survey->leaders));
    for (size_t i = 0; i < survey->leaders.count; i++) {
        Tally *tally;
        TRY(tally_of(survey, line_list_at(&survey->leaders, i), line_list_size_at(&survey->leaders, i), &tally));
        tally->before_noun = is_letter(code_at(tally->text));
    }
    return OK;
}

static Status learn(Habits *habits, const HabitRules *earlier, Survey *survey) {
    const LineCounts *counts = &survey->counts;
    for (size_t line = 0; line < survey->sources->count; line += survey->stride) {
        const char *source = line_list_at(survey->sources, line), *target = line_list_at(survey->targets, line);
        TRY(count_words(survey, source, count_line(&survey->counts, source, target)));
        TRY(count_spans(survey, source, target));
    }
    HabitRules *rules = &habits->rules, before = earlier ? *earlier : (HabitRules){.lower_case = true};
    *rules = before;
    choose_placeholders(rules, survey);
    rules->running_text |= is_running_text(survey, rules);
    if (rules->running_text)
        TRY(learn_nouns(survey, rules));
    else
        survey->count = 0; // a model of words needs no traits
    TRY(add_traits(habits, survey));
    TRY(count_sentences(survey, &rules->sentences));
    rules->sentences = (uint8_t)max_int(rules->sentences, before.sentences);
    TRY(rules->running_text ? measure_lengths(survey, &rules->least_percent) : OK);
    if (earlier)
        rules->least_percent = (uint8_t)min_int(rules->least_percent, before.least_percent);
    rules->capitals |= 10 * counts->capitals > counts->cased;
    rules->lower_case &= 100 * counts->with_capital < counts->cased;
    rules->letterless |= 20 * counts->letterless > counts->lines;
    rules->irregular_spaces =
        4 * counts->irregular > counts->lines || (counts->irregular && !spaces_part_words(survey->sources));
    rules->dotless |= 10 * counts->dotless > counts->lines;
    return language_status(&survey->language);
}

Status habits_learn(Habits *habits, const HabitRules *earlier, const Tokenizer *tokenizer, const Lexicon *lexicon,
                    const LineList *sources, const LineList *targets) {
    Survey survey = {language_of(tokenizer, lexicon, habits), sources, targets,
                     .stride = 1 + sources->count / MOST_LINES};
    Status status = learn(habits, earlier, &survey);
    language_free(&survey.language);
    string_table_free(&survey.hashes);
    free(survey.tallies);
    free(survey.spans.items);
    free(survey.line.text);
    line_list_free(&survey.leaders);
    return status;
}
