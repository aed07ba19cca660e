#include "seq2seq/training/corpus_shape.h"

#include "seq2seq/text/characters.h"

#include <math.h>
#include <string.h>

enum {
    WIDE_LEAD = 0xe3, // UTF-8 from here on is mostly ideographs and syllables
    WIDE_LETTERS = 3, // what one of those is worth
    SAMPLE_LINES = 100000,
    SAMPLE_PAIRS = 1000,
    SAMPLE_BYTES = 400, // of a target; twice as many of its source are searched
};
enum { FIRST_JAMO = 0x1100, FIRST_JAMO_VOWEL = 0x1160, LAST_JAMO = 0x11ff };
enum { FIRST_SYLLABLE = 0xac00, LAST_SYLLABLE = 0xd7a3 };
static const double ENTRY_WORDS = 1.5; // some entries of a word list are two words
static const double FORM_WORDS = 3;    // an inflected form may have auxiliaries
static const double NAME_WORDS = 4, NAME_LETTERS = 40;
static const double FORM_TAGS = 1.5;      // a single tag more often names a language or a domain
static const double SYMBOL_LETTERS = 2.6; // phones such as "aː" or "AH0" are shorter on average, and words longer

// Unicode takes Georgian for small letters, but its names have no capitals.
static bool could_be_capital(int32_t code) {
    return is_lower(code) && (code < 0x10d0 || code > 0x10ff);
}

// The capital may come after a particle, as in al-Zahra.
static void add_case(LineShape *sum, const char *word) {
    bool has_capital = false;
    for (const char *at = word; *at && *at != ' ' && *at != '\t'; at += step_at(at))
        has_capital |= is_upper(code_at(at));
    sum->names += has_capital;
    sum->small += !has_capital && could_be_capital(code_at(word));
}

static bool ends_in_initial(const char *line, size_t end) {
    if (code_before(line, end) != '.' || !is_upper(code_before(line, end - 1)))
        return false;
    return is_among(code_before(line, step_back(line, end - 1)), " .");
}

// Any Hangul letter that joins others in a syllable.
static bool is_jamo(int32_t code) {
    return code >= FIRST_JAMO && code <= LAST_JAMO;
}

static bool continues_syllable(int32_t before, int32_t code) {
    return is_jamo(before) && is_jamo(code) && code >= FIRST_JAMO_VOWEL;
}

static bool starts_syllable(const char *text) {
    int32_t code = code_at(text);
    return (code >= FIRST_SYLLABLE && code <= LAST_SYLLABLE) ||
           (is_jamo(code) && continues_syllable(code, code_at(text + step_at(text))));
}

// A Hangul syllable counts the same whether it is composed or not, so that both forms are taken for the same task.
static void add_line(LineShape *sum, const char *line) {
    bool phonetic = false, hangul = false;
    size_t at = 0;
    for (; line[at] && line[at] != '\t'; at += step_at(line + at)) {
        int32_t code = code_at(line + at);
        if (is_jamo(code) && continues_syllable(code_before(line, at), code))
            continue;
        bool syllable = starts_syllable(line + at), wide = syllable || (unsigned char)line[at] >= WIDE_LEAD;
        hangul |= syllable;
        sum->words += code == ' ' && line[at + 1] != ' ';
        sum->letters += code == ' ' ? 0 : wide ? WIDE_LETTERS : 1;
        sum->wide += wide;
        if (at == 0 || line[at - 1] == ' ')
            add_case(sum, line + at);
        phonetic |= code >= 0x2c8 && code <= 0x2e9;
    }
    sum->words++;
    sum->stopped += is_stop(code_before(line, at)) && !ends_in_initial(line, at);
    sum->phonetic += phonetic;
    sum->hangul += hangul;
    for (; line[at]; at++)
        sum->tags += line[at] == '\t';
}

LineShape line_shape(const LineList *lines) {
    LineShape sum = {0};
    size_t sampled = 0;
    for (size_t i = 0; i < lines->count; i += 1 + lines->count / SAMPLE_LINES, sampled++)
        add_line(&sum, line_list_at(lines, i));
    double count = (double)sampled;
    return (LineShape){sum.words / count,    sum.letters / count, sum.wide / count,
                       sum.names / count,    sum.small / count,   sum.stopped / count,
                       sum.phonetic / count, sum.hangul / count,  sum.tags / count};
}

bool is_spelled_out(LineShape shape) {
    return shape.letters <= SYMBOL_LETTERS * shape.words;
}

bool has_symbols(LineShape side, LineShape other) {
    return side.words >= 2 && is_spelled_out(side) && !(is_spelled_out(other) && other.words > 2 * side.words);
}

bool is_entry(LineShape shape) {
    return shape.letters <= ENTRY_LETTERS && (shape.words < ENTRY_WORDS || is_spelled_out(shape));
}

// Phones, with or without spaces between them; or a syllable for each ideograph.
static bool gives_sounds(LineShape source, LineShape target) {
    return (is_spelled_out(target) && target.words > 2 * source.words) || target.phonetic > 0.5 ||
           fabs(target.words - source.wide) < 0.02 * source.wide;
}

// The other side has names too, or a script without case.
static bool are_names(LineShape side, LineShape other) {
    return side.names > 0.8 * side.words && other.small < 0.2 * other.words &&
           fmax(side.words, other.words) < NAME_WORDS;
}

// A lemma may be several words, as "give up" is.
static bool is_tagged_lemma(LineShape shape) {
    return shape.tags > FORM_TAGS && shape.words < FORM_WORDS && shape.letters <= ENTRY_LETTERS;
}

// Where the targets are sounds, a source may be several syllables with spaces between them, as in Vietnamese.
bool is_word_list(LineShape source, LineShape target) {
    if (source.letters > NAME_LETTERS || target.stopped > 0.5)
        return false;
    if (source.letters <= ENTRY_LETTERS && gives_sounds(source, target))
        return true;
    double target_letters = target.letters - target.wide;
    if (source.stopped > 0.5 || target_letters > NAME_LETTERS)
        return false;
    if (are_names(source, target) || are_names(target, source) || is_tagged_lemma(source))
        return true;
    return is_entry(source) && target_letters <= ENTRY_LETTERS && (target.words < FORM_WORDS || is_spelled_out(target));
}

bool is_hangul_word_list(const LineList *sources, const LineList *targets) {
    static const double LEAST_SHARE = 0.01; // a stray entry must not decompose another language's accents
    LineShape source = line_shape(sources), target = line_shape(targets);
    return fmax(source.hangul, target.hangul) >= LEAST_SHARE && is_word_list(source, target);
}

// The bytes of the first `count` characters, or 0 if there are fewer. An ideograph or a syllable counts as `wide`.
static size_t run_size(const char *text, size_t size, int count, int wide) {
    size_t at = 0;
    for (; count > 0 && at < size; at += step_at(text + at))
        count -= (unsigned char)text[at] >= WIDE_LEAD ? wide : 1;
    return count > 0 ? 0 : at;
}

static bool holds_run(const char *text, const char *run, size_t size) {
    for (size_t at = 0; text[at] && text[at] != '\t' && at < (size_t)2 * SAMPLE_BYTES; at++)
        if (strncmp(text + at, run, size) == 0)
            return true;
    return false;
}

// Of the targets' runs of `length` characters, the share that their sources have too.
static double repeated_share(const LineList *sources, const LineList *targets, int length, int wide) {
    size_t runs = 0, repeated = 0;
    for (size_t i = 0; i < targets->count; i += 1 + targets->count / SAMPLE_PAIRS) {
        const char *target = line_list_at(targets, i);
        size_t end = line_list_size_at(targets, i);
        for (size_t at = 0, size; at < SAMPLE_BYTES && (size = run_size(target + at, end - at, length, wide));
             at += step_at(target + at)) {
            runs++;
            repeated += holds_run(line_list_at(sources, i), target + at, size);
        }
    }
    return runs ? (double)repeated / (double)runs : 0;
}

// A sentence holds most short runs by chance, and related languages share many longer ones. The stem of a
// word may be one syllable.
bool targets_repeat_sources(const LineList *sources, const LineList *targets, bool word_list) {
    return word_list ? repeated_share(sources, targets, 2, WIDE_LETTERS) >= 0.2
                     : repeated_share(sources, targets, 5, 1) >= 0.6;
}

// Summaries repeat their sources too, but are shorter. Paragraphs are too long to read letter by letter.
bool is_correction(const LineList *sources, const LineList *targets) {
    static const double LENGTH_RATIO = 1.15, MOST_LETTERS = 300;
    LineShape source = line_shape(sources), target = line_shape(targets);
    return !is_word_list(source, target) && !is_spelled_out(source) && source.letters <= MOST_LETTERS &&
           source.letters < LENGTH_RATIO * target.letters && target.letters < LENGTH_RATIO * source.letters &&
           targets_repeat_sources(sources, targets, false);
}
