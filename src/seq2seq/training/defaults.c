// Settings that follow from the corpus. docs/quality.md says how they were chosen.
#include "seq2seq/training/recipe.h"

#include "base/memory.h"
#include "seq2seq/training/corpus_shape.h"
#include "seq2seq/training/scales.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SUBWORD_BYTES = 4, ALPHABET_SAMPLE_BYTES = 1 << 20, BYTE_PIECES = 260, WIDE_VOCABULARY = 32000 };
enum { SHORT_LIST_ROWS = 400 }; // a word list with fewer is too short for blocks

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xc0) != 0x80;
}

// Before there is a tokeniser to count them.
static double estimate_tokens(const LineList *lines, const char *kind_name) {
    TokenKind kind = (TokenKind)choice_index(TOKEN_KIND_NAMES, kind_name);
    if (kind == TOKENS_SUBWORD)
        return (double)lines->text_size / SUBWORD_BYTES;
    size_t count = 0;
    for (size_t i = 0; i < lines->text_size; i++)
        count += kind == TOKENS_CHAR ? starts_character(lines->text[i]) : lines->text[i] == ' ' || !lines->text[i];
    return (double)count;
}

// Counts the characters not yet in `seen`, each by the low 16 bits of its code.
static int new_characters(const LineList *lines, uint8_t seen[1 << 13]) {
    int count = 0;
    uint16_t code = 0;
    for (size_t i = 0; i < lines->text_size && i < ALPHABET_SAMPLE_BYTES; i++) {
        unsigned byte = (unsigned char)lines->text[i];
        if (starts_character(lines->text[i])) {
            count += !(seen[code / 8] >> code % 8 & 1);
            seen[code / 8] |= (uint8_t)(1U << code % 8);
            code = (uint16_t)(byte < 0x80 ? byte : byte & 0x1f);
        } else {
            code = (uint16_t)((unsigned)code << 6 | (byte & 0x3f));
        }
    }
    return count;
}

static bool has_kind(const Recipe *recipe, TokenKind kind) {
    return choice_index(TOKEN_KIND_NAMES, recipe->source_tokens) == (int)kind ||
           choice_index(TOKEN_KIND_NAMES, recipe->target_tokens) == (int)kind;
}

// Spelling has few tokens to tell apart, so for the same work it gains more from a second layer than from width.
static Scale suit_spelling(Scale scale) {
    if (scale.layers == 1 && scale.width == 256) {
        scale.layers = 2;
        scale.width = 192;
        scale.dropout = 0.15;
    }
    return scale;
}

// Forms gain from a width that sounds do not need.
static Scale suit_forms(Scale scale) {
    scale.width = max_int(scale.width, 128);
    scale.feed_forward = max_int(scale.feed_forward, 256);
    return scale;
}

static bool copies_letters(const Recipe *recipe) {
    return !has_kind(recipe, TOKENS_SUBWORD) && !has_kind(recipe, TOKENS_WORD) &&
           network_options_copy(&recipe->model.network);
}

static bool corrects(const Recipe *recipe, const LineList *sources, const LineList *targets) {
    return copies_letters(recipe) && is_correction(sources, targets);
}

// A line of letters has four times the tokens of the table's subwords, and a model that copies has little to learn by
// heart.
static Scale suit_correction(Scale scale) {
    scale.batch = min_int(scale.batch, 64);
    scale.consistency = 0;
    return scale;
}

// Characters and words take only the ids that the text needs, so for them this is just a cap.
static int vocabulary_for(const Recipe *recipe, Scale scale, const LineList *sources, const LineList *targets) {
    if (!has_kind(recipe, TOKENS_SUBWORD))
        return WIDE_VOCABULARY;
    uint8_t seen[1 << 13] = {0};
    int alphabet = new_characters(sources, seen);
    alphabet += new_characters(targets, seen);
    int size = BYTE_PIECES + alphabet + (int)scale.subwords;
    return round_up(size, size < 2000 ? 50 : 500);
}

// The fewer the rows, the more of them are made up. From `most_rows` on, none is.
static double made_up_share(size_t rows, double most_rows) {
    static const double FEWEST_ROWS = 100, HIGHEST = 0.8;
    double share = log(most_rows / (double)rows) / log(most_rows / FEWEST_ROWS);
    return in_steps_of(0.05, HIGHEST * fmax(0, fmin(share, 1)));
}

// As spelling and sounds do, or two alphabets. Tags bear on a whole word, and an ideograph stands for many letters.
static bool goes_letter_by_letter(const Recipe *recipe, const LineList *sources, const LineList *targets) {
    static const double MOST_RATIO = 1.6;
    double ratio = estimate_tokens(sources, recipe->source_tokens) / estimate_tokens(targets, recipe->target_tokens);
    return !has_kind(recipe, TOKENS_SUBWORD) && !memchr(sources->text, '\t', sources->text_size) &&
           ratio < MOST_RATIO && 1 / ratio < MOST_RATIO;
}

static void choose_copying(Recipe *recipe, const LineList *sources, const LineList *targets, bool word_list,
                           Observer *observer) {
    enum { MOST_SYNTHETIC_ROWS = 2200, MOST_SPLICED_ROWS = 10000 };
    NetworkOptions *network = &recipe->model.network;
    bool repeats = targets_repeat_sources(sources, targets, word_list);
    bool plain = network_options_ask_for_plain_stack(network);
    if (repeats && plain)
        observer_note(observer,
                      "the model's flags select no copy head; --copy-head yes may do far better on this corpus");
    default_choice(&network->copy_head, NO_OR_YES[repeats && !plain]);
    bool has_stems = word_list && repeats && copies_letters(recipe);
    default_real(&recipe->synthetic, has_stems ? made_up_share(sources->count, MOST_SYNTHETIC_ROWS) : 0);
    default_real(&recipe->spliced, word_list && !repeats && goes_letter_by_letter(recipe, sources, targets)
                                       ? made_up_share(sources->count, MOST_SPLICED_ROWS)
                                       : 0);
}

// A short list of forms, which even a long run then does not learn by heart.
static bool is_mostly_synthetic(const Recipe *recipe, size_t rows) {
    return recipe->synthetic > 0 && rows < SHORT_LIST_ROWS;
}

// Below these sizes, and on sentences that are copied or spelled out, blocks have not been seen to win.
static bool blocks_win(const Recipe *recipe, size_t rows, double tokens, bool spelling) {
    enum { FEWEST_TOKENS = 800000 };
    if (spelling)
        return rows >= SHORT_LIST_ROWS;
    return tokens >= FEWEST_TOKENS && !has_kind(recipe, TOKENS_CHAR) && !network_options_copy(&recipe->model.network);
}

// Of a word list. A stack goes without them, so that the first release can read it.
static bool ngrams_help(const Recipe *recipe, const LineList *sources, const LineList *targets) {
    enum { FEWEST_ROWS = 10000 };
    const NetworkOptions *network = &recipe->model.network;
    return sources->count >= FEWEST_ROWS && network_options_blocks(network) && !network_options_copy(network) &&
           recipe_searches(recipe) && goes_letter_by_letter(recipe, sources, targets);
}

static Scale choose_scale(const Recipe *recipe, size_t rows, double tokens, bool spelling) {
    bool blocks = network_options_blocks(&recipe->model.network);
    if (blocks && spelling)
        return copies_letters(recipe) ? suit_forms(scale_of_word_blocks(rows)) : scale_of_word_blocks(rows);
    if (blocks)
        return scale_of_blocks(tokens);
    Scale scale = scale_of_stack(tokens);
    if (is_mostly_synthetic(recipe, rows))
        scale.consistency = 1;
    return has_kind(recipe, TOKENS_CHAR) && !has_kind(recipe, TOKENS_SUBWORD) ? suit_spelling(scale) : scale;
}

// Settles the kind of network and its copy head, and gives the scale that suits them.
static Scale choose_family(Recipe *recipe, const LineList *sources, const LineList *targets, double tokens,
                           Observer *observer) {
    NetworkOptions *network = &recipe->model.network;
    bool allows_blocks = network_options_allow_blocks(network);                    // before a default looks like a flag
    bool is_free = !network->architecture && !network->copy_head && allows_blocks; // no model flag at all
    bool word_list = is_word_list(line_shape(sources), line_shape(targets));
    choose_copying(recipe, sources, targets, word_list, observer);
    bool spelling = word_list && !has_kind(recipe, TOKENS_SUBWORD);
    bool wins = blocks_win(recipe, sources->count, tokens, spelling);
    if (wins && !allows_blocks && !network->architecture)
        observer_note(observer, "the model's flags select a stack; --architecture blocks may do better on this corpus");
    default_choice(&network->architecture, FAMILY_NAMES[wins && allows_blocks ? FAMILY_BLOCKS : FAMILY_STACK]);
    default_choice(&recipe->letter_ngrams, NO_OR_YES[word_list && ngrams_help(recipe, sources, targets)]);
    if (is_free && is_mostly_synthetic(recipe, sources->count)) {
        network->attention = "additive";
        network->input_feed = true;
    }
    return choose_scale(recipe, sources->count, tokens, spelling);
}

static void choose_model(ModelOptions *model, Scale scale) {
    if (model->network.width == UNSET && network_options_blocks(&model->network)) {
        default_int(&model->network.feed_forward, scale.feed_forward);
        default_int(&model->network.heads, scale.width < 128 ? 2 : 0); // 0 would give a narrow model only one
    }
    settings_default(MODEL_SETTINGS, model);
    settings_default(NETWORK_SETTINGS, &model->network);
    default_int(&model->network.layers, scale.layers);
    default_int(&model->network.width, scale.width);
}

// Gives the pairs in an ordinary batch. `length` is the mean of the longer side.
static double choose_batch(Recipe *recipe, Scale scale, double length) {
    default_int(&recipe->batch_tokens, recipe->schedule.batch == UNSET ? scale.batch_tokens : 0);
    if (recipe->batch_tokens > 0)
        return fmax(1, recipe->batch_tokens / length);
    default_int(&recipe->schedule.batch, scale.batch);
    return recipe->schedule.batch;
}

static void choose_schedule(Recipe *recipe, Scale scale, size_t pairs, double batch, bool tuning) {
    enum { FEWEST_EPOCHS = 3, MOST_EPOCHS = 300, MOST_SYNTHETIC_EPOCHS = 450, WIDEST_AT_FULL_RATE = 512 };
    enum { TUNING_RATE_DIVISOR = 4, TUNING_LENGTH_DIVISOR = 3 };
    Schedule *schedule = &recipe->schedule;
    int width = recipe->model.network.width;
    int most_epochs = is_mostly_synthetic(recipe, pairs) ? MOST_SYNTHETIC_EPOCHS : MOST_EPOCHS;
    // A larger batch than the table's needs fewer updates, but not in proportion.
    double epochs = scale.steps * sqrt(scale.batch * batch) / (double)pairs;
    epochs = round(fmax(FEWEST_EPOCHS, fmin(epochs, most_epochs)));
    if (schedule->max_steps == UNSET)
        default_int(&schedule->epochs, divide_up((int)epochs, tuning ? TUNING_LENGTH_DIVISOR : 1));
    default_real(&schedule->rate,
                 scale.rate / divide_up(width, WIDEST_AT_FULL_RATE) / (tuning ? TUNING_RATE_DIVISOR : 1));
    default_real(&schedule->weight_decay, 0.1);
    default_real(&schedule->average, 0.998);
}

// The tokens that estimate_tokens gives too many, since a tag is one token however long its name.
static double tag_letters(const LineList *lines, const char *kind_name) {
    size_t count = 0;
    bool in_tags = false;
    for (size_t i = 0; i < lines->text_size; i++) {
        count += in_tags && lines->text[i] && lines->text[i] != '\t' && starts_character(lines->text[i]);
        in_tags = lines->text[i] && (in_tags || lines->text[i] == '\t');
    }
    return choice_index(TOKEN_KIND_NAMES, kind_name) == TOKENS_CHAR ? (double)count : 0;
}

// Where one side is much the longer, the other direction is another task. That of a correction is chance.
bool recipe_may_reverse(const Recipe *recipe, const LineList *sources, const LineList *targets, bool tuning) {
    double source_tokens =
        estimate_tokens(sources, recipe->source_tokens) - tag_letters(sources, recipe->source_tokens);
    double target_tokens = estimate_tokens(targets, recipe->target_tokens);
    return !tuning && !corrects(recipe, sources, targets) && source_tokens < 2 * target_tokens &&
           target_tokens < 2 * source_tokens;
}

// The share of a long run. Finding lemmas helps a short list of forms, and only takes steps from a longer one.
static double both_ways_share(const Recipe *recipe, size_t rows) {
    if (is_mostly_synthetic(recipe, rows))
        return 1;
    return copies_letters(recipe) && network_options_blocks(&recipe->model.network) ? 0 : 0.7;
}

// New forms of a pair pay only in a run that sees each pair many times, and slow a shorter one down.
void recipe_choose_augmentation(Recipe *recipe, size_t pairs, bool reversible) {
    enum { FEWEST_EPOCHS = 50, PATIENCE_BOTH_WAYS = 30 };
    Schedule *schedule = &recipe->schedule;
    bool pays = schedule_steps(schedule, (int)pairs) / schedule_steps_per_epoch(schedule, (int)pairs) >= FEWEST_EPOCHS;
    bool subwords = has_kind(recipe, TOKENS_SUBWORD);
    default_real(&recipe->word_dropout, pays && subwords ? 0.05 : 0);
    default_real(&recipe->subword_dropout, pays && subwords ? 0.05 : 0);
    default_real(&recipe->both_ways, pays && reversible ? both_ways_share(recipe, pairs) : 0);
    // Up to 28 of a run's 40 validations come before the score leaps.
    if (recipe->both_ways > 0)
        default_int(&schedule->patience, PATIENCE_BOTH_WAYS);
}

// A pair that will be skipped must not count towards the model's size or its vocabulary.
static void choose_pairs(Recipe *recipe, ParallelText *text) {
    default_int(&recipe->max_length, has_kind(recipe, TOKENS_CHAR) ? 1000 : 250);
    if (recipe->reading != FIRST_READING)
        parallel_text_drop_overlong(text, (TokenKind)choice_index(TOKEN_KIND_NAMES, recipe->source_tokens),
                                    (TokenKind)choice_index(TOKEN_KIND_NAMES, recipe->target_tokens),
                                    recipe->max_length);
}

static const char *tokens_for(LineShape side, LineShape other) {
    return TOKEN_KIND_NAMES[has_symbols(side, other) ? TOKENS_WORD : TOKENS_CHAR];
}

bool recipe_recognise_words(Recipe *recipe, const ParallelText *text) {
    if (recipe->source_tokens || recipe->target_tokens || recipe->vocab != UNSET || recipe->subword_dropout != UNSET ||
        recipe->subword_min_count != UNSET)
        return false;
    LineShape source = line_shape(&text->source), target = line_shape(&text->target);
    if (is_correction(&text->source, &text->target)) {
        recipe->source_tokens = recipe->target_tokens = TOKEN_KIND_NAMES[TOKENS_CHAR];
        return true;
    }
    if (!is_word_list(source, target))
        return false;
    recipe->source_tokens = tokens_for(source, target);
    recipe->target_tokens = tokens_for(target, source);
    return true;
}

void recipe_choose_defaults(Recipe *recipe, ParallelText *text, bool tuning, Observer *observer) {
    const LineList *sources = &text->source, *targets = &text->target;
    settings_default(RECIPE_SETTINGS, recipe);
    choose_pairs(recipe, text);
    double source_tokens = estimate_tokens(sources, recipe->source_tokens);
    double target_tokens = estimate_tokens(targets, recipe->target_tokens);
    double length = 1 + fmax(source_tokens, target_tokens) / (double)sources->count;
    Scale scale = choose_family(recipe, sources, targets, source_tokens + target_tokens, observer);
    if (scale.batch_tokens > 0)
        scale.batch = max_int(1, (int)(scale.batch_tokens / length));
    if (corrects(recipe, sources, targets))
        scale = suit_correction(scale);
    choose_model(&recipe->model, scale);
    double batch = choose_batch(recipe, scale, length);
    choose_schedule(recipe, scale, sources->count, batch, tuning);
    default_int(&recipe->vocab, vocabulary_for(recipe, scale, sources, targets));
    // More dropout pays with spliced rows.
    default_real(&recipe->dropout, in_steps_of(0.05, scale.dropout + 0.2 * recipe->spliced));
    // Without dropout the two passes would be the same.
    default_real(&recipe->consistency, recipe->dropout > 0 ? scale.consistency : 0);
}

// The shape of the defaults for a small corpus, in one pass. Its --width alone would select a plain stack.
const char *recipe_suggest_smaller(const Recipe *recipe, char flags[SUGGESTION_BYTES]) {
    const NetworkOptions *model = &recipe->model.network;
    if (model->width < 256 || (model->width == 256 && model->layers == 1))
        return NULL;
    (void)snprintf(flags, SUGGESTION_BYTES, "%s%s--layers 1 --width 256 %s --consistency 0",
                   network_options_blocks(model) ? "--architecture blocks " : "",
                   network_options_copy(model) ? "--copy-head yes " : "",
                   recipe->batch_tokens > 0 ? "--batch-tokens 1500" : "--batch 64");
    return flags;
}
