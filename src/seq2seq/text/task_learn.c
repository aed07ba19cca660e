#include "seq2seq/text/task_learn.h"

#include "io/text/string_table.h"
#include "seq2seq/text/edits.h"
#include "seq2seq/text/entries.h"
#include "seq2seq/text/tag_order.h"

enum {
    COMPARED_PAIRS = 2000,
    MOST_COMPARISONS = 1 << 25, // of two characters, which limits the pairs where lines are long
    CORRECTED_ONE_IN = 5,       // characters, at most
    SHORTEST_WINDOW = 32,       // in characters
    LEARNED_ONE_IN = 100,       // entries have a form that the model learns
    ENOUGH_ENTRIES = 200,       // of a form, however long the list
};

// How many pairs had each value.
typedef struct {
    size_t counts[UINT8_MAX + 1], total;
} Histogram;

static void add_value(Histogram *histogram, int value) {
    histogram->counts[min_int(value, UINT8_MAX)]++;
    histogram->total++;
}

// What all but one pair in `one_in` stay within.
static int upper_bound(const Histogram *histogram, size_t one_in) {
    int value = UINT8_MAX;
    for (size_t above = 0; value > 0 && one_in * (above += histogram->counts[value]) <= histogram->total;)
        value--;
    return value;
}

typedef struct {
    Histogram lengths, growths, percents;
    size_t characters, cost, comparisons;
    Edits edits;
} Differences;

static Status compare_pair(Differences *found, const char *source, const char *target) {
    size_t size = strcspn(source, "\t"), target_size = strlen(target);
    int length = count_codes(source, size), target_length = count_codes(target, target_size), cost = 0;
    if (max_int(length, target_length) > LONGEST_EDITED)
        return OK;
    TRY(edits_find(source, size, target, target_size, &found->edits));
    for (size_t i = 0; i < found->edits.count; i++)
        cost += found->edits.items[i].cost;
    found->characters += (size_t)length;
    found->cost += (size_t)cost;
    found->comparisons += (size_t)length * (size_t)target_length;
    add_value(&found->lengths, divide_up(max_int(length, SHORTEST_WINDOW), WINDOW_UNIT));
    add_value(&found->growths, abs(target_length - length));
    add_value(&found->percents, edit_percent(cost, length));
    return OK;
}

// Text may be worse than the training text was, so the bounds leave room.
static Status learn_corrections(TaskRules *task, const LineList *sources, const LineList *targets) {
    Differences found = {0};
    Status status = OK;
    for (size_t i = 0; !status && i < sources->count && found.comparisons < MOST_COMPARISONS;
         i += 1 + sources->count / COMPARED_PAIRS)
        status = compare_pair(&found, line_list_at(sources, i), line_list_at(targets, i));
    free(found.edits.items);
    task->corrects = CORRECTED_ONE_IN * found.cost < found.characters;
    if (task->corrects) {
        task->window = (uint8_t)max_int(task->window, upper_bound(&found.lengths, 50));
        task->most_growth = (uint8_t)min_int(max_int(task->most_growth, upper_bound(&found.growths, 500) + 2), 255);
        task->most_edit_percent =
            (uint8_t)min_int(max_int(task->most_edit_percent, 2 * upper_bound(&found.percents, 500) + 5), 255);
    }
    return status;
}

// As in the schemes that write each sound with a letter of either case.
static bool has_inner_capital(const char *text, size_t size) {
    for (size_t at = 0; at < size; at += step_at(text + at))
        if (is_upper(code_at(text + at)) && is_lower(code_before(text, at)))
            return true;
    return false;
}

static void learn_case(TaskRules *task, const LineList *sources) {
    size_t counts[CASE_MIXED + 1] = {0}, inner = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const char *source = line_list_at(sources, i);
        size_t size = strcspn(source, "\t");
        counts[case_form_of(source, size)]++;
        inner += has_inner_capital(source, size);
    }
    size_t cased = sources->count - counts[CASE_NONE], most = 0;
    for (unsigned form = CASE_LOWER; cased && form <= CASE_MIXED; form *= 2) {
        if (LEARNED_ONE_IN * counts[form] >= cased || counts[form] >= ENOUGH_ENTRIES || 10 * inner > cased)
            task->case_forms |= (uint8_t)form;
        task->usual_form = counts[form] > most ? (uint8_t)form : task->usual_form;
        most = counts[form] > most ? counts[form] : most;
    }
}

// True if the sources hold all but a twentieth of the targets' letters, and the targets are not spelled out.
static Status learn_letters(TaskRules *task, const LineList *sources, const LineList *targets) {
    StringTable letters = {0};
    Status status = OK;
    size_t index, seen = 0, others = 0, stride = 1 + sources->count / COMPARED_PAIRS;
    for (size_t i = 0; i < sources->count; i += stride)
        for (const char *at = line_list_at(sources, i); !status && *at && *at != '\t'; at += step_at(at))
            status = string_table_intern(&letters, at, step_at(at), &index);
    for (size_t i = 0; i < targets->count; i += stride)
        for (const char *at = line_list_at(targets, i); *at; at += step_at(at)) {
            bool ends_symbol = *at == ' ' && at[1] && at[1 + step_at(at + 1)] == ' ';
            bool is_seen = *at == ' ' ? !ends_symbol : string_table_find(&letters, at, step_at(at), &index);
            seen += is_seen;
            others += !is_seen;
        }
    string_table_free(&letters);
    task->keeps_letters = 19 * others <= seen;
    return status;
}

// Entries that are spelled out, or have several syllables, pass for sentences by their spaces. They lack the stops.
static bool ends_in_stops(const LineList *sources) {
    size_t stops = 0;
    for (size_t i = 0; i < sources->count; i++)
        stops += is_stop(code_before(line_list_at(sources, i), strcspn(line_list_at(sources, i), "\t")));
    return 10 * stops > sources->count;
}

Status task_learn(Habits *habits, TaskRules earlier, bool word_list, const LineList *sources, const LineList *targets) {
    TaskRules *task = &habits->task;
    *task = earlier;
    size_t tagged = 0;
    for (size_t i = 0; i < sources->count; i++)
        tagged += strchr(line_list_at(sources, i), '\t') != NULL;
    task->tags_optional |= tagged && 20 * (sources->count - tagged) >= sources->count;
    if (word_list && !*habits->rules.placeholders[0] && !ends_in_stops(sources))
        habits->rules.running_text = habits->rules.least_percent = 0;
    if (habits->rules.running_text) {
        TRY(learn_corrections(task, sources, targets));
    } else {
        learn_case(task, sources);
        TRY(learn_letters(task, sources, targets));
        TRY(tag_order_learn(habits, sources));
    }
    habits->has_task = !habits->rules.running_text || task->corrects || task->tags_optional;
    return OK;
}
