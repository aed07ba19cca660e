#include "seq2seq/text/number_settings.h"

#include "seq2seq/text/words.h"

#include <stdio.h>

enum { LONGEST_NUMBER = 16, LONGEST_WORD = 32 }; // in bytes

// A 0 for each digit, since small numbers are spelled out where large ones are not.
static void write_shape(const char *number, size_t size, char shape[LONGEST_NUMBER + 1]) {
    for (const char *at = number; at < number + size; at += step_at(at)) {
        bool digit = is_digit(code_at(at));
        size_t step = digit ? 1 : step_at(at);
        memcpy(shape, digit ? "0" : at, step);
        shape += step;
    }
    *shape = '\0';
}

// These two stop after LONGEST_WORD bytes, so that a line takes linear time.
static Range word_before(const char *line, size_t at) {
    at -= at > 0 && line[at - 1] == ' ';
    Range word = {is_letter(code_before(line, at)) || is_combining(code_before(line, at)) ? step_back(line, at) : at,
                  at};
    while (range_size(word) && range_size(word) < LONGEST_WORD &&
           word_continues(code_before(line, word.start), code_at(line + word.start)))
        word.start = step_back(line, word.start);
    return word;
}

static Range word_after(const char *line, size_t at) {
    at += line[at] == ' ';
    Range word = {at, is_letter(code_at(line + at)) ? at + step_at(line + at) : at};
    while (range_size(word) && range_size(word) < LONGEST_WORD &&
           word_continues(code_before(line, word.end), code_at(line + word.end)))
        word.end += step_at(line + word.end);
    return word;
}

// The spaces keep the key apart from any word's.
static void add(NumberSettings *settings, const char *line, Range before, const char *shape, Range after) {
    char key[LONGEST_NUMBER + 2 * LONGEST_WORD];
    int size = snprintf(key, sizeof key, "%.*s %s %.*s", (int)range_size(before), line + before.start, shape,
                        (int)range_size(after), line + after.start);
    settings->hashes[settings->count++] = word_hash(key, (size_t)size);
}

NumberSettings number_settings(const char *line, Range place, const char *number, size_t size) {
    NumberSettings settings = {0};
    if (size > LONGEST_NUMBER)
        return settings;
    char shape[LONGEST_NUMBER + 1];
    write_shape(number, size, shape);
    Range before = word_before(line, place.start), after = word_after(line, place.end), none = {0};
    if (range_size(before))
        add(&settings, line, before, shape, none);
    if (range_size(after))
        add(&settings, line, none, shape, after);
    if (is_letter(code_before(number, size)))
        add(&settings, line, none, shape, none);
    return settings;
}

Conversion number_conversion(const Habits *habits, const char *line, Range place, const char *number, size_t size) {
    NumberSettings settings = number_settings(line, place, number, size);
    unsigned traits = 0;
    for (int i = 0; i < settings.count; i++)
        traits |= habits_traits_by_hash(habits, settings.hashes[i]);
    return traits & TRAIT_ROUTINE ? CONVERSION_ROUTINE : traits & TRAIT_CONVERTS ? CONVERSION_USUAL : CONVERSION_RARE;
}
