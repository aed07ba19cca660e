#include "parser/gold_tables.h"

#include "parser/oracle.h"

// The host's side of GoldTables.
typedef struct {
    int32_t *sources, *actions, *legal, *picks;
} Rows;

static void follow_moves(Rows rows, const Slice *slice, int sentence, TransitionSystem system, const TermLayout *layout,
                         int32_t *scratch) {
    const ParserExample *example = &slice->examples[sentence];
    Configuration *now = configuration_start(scratch + slice->longest, example->length);
    StackPlan stack = {.sources = rows.sources + sentence, .batch = slice->batch, .pushed = scratch};
    for (int step = 0; step < 2 * example->length; step++) {
        int row = step * slice->batch + sentence;
        Move move = (Move)example->gold[step].move;
        rows.actions[row] = example->gold[step].action;
        rows.legal[row] = configuration_moves(now, system);
        configuration_picks(now, step, layout, sentence, rows.picks + row * STATE_TERMS);
        configuration_move(now, system, move, stack.steps);
        if (move_pushes(move, system))
            stack_plan_push(&stack);
        else
            stack_plan_pop(&stack);
    }
}

// A counting sort of the rows by the terms that they pick.
static void group_picks(Tables *tables, const int32_t *picks, int terms, GoldTables *gold) {
    int count = gold->picks.rows * STATE_TERMS;
    int32_t *starts = tables_add(tables, terms + 1, 1, &gold->pick_starts);
    for (int i = 0; i < count; i++)
        if (picks[i] >= 0)
            starts[picks[i]]++;
    for (int term = 0; term < terms; term++)
        starts[term + 1] += starts[term];
    int32_t *order = tables_add(tables, starts[terms], 1, &gold->pick_order);
    for (int i = count - 1; i >= 0; i--)
        if (picks[i] >= 0)
            order[--starts[picks[i]]] = i / STATE_TERMS;
}

GoldTables gold_tables_add(Tables *tables, const Slice *slice, TransitionSystem system, const TermLayout *layout,
                           int32_t *scratch) {
    GoldTables gold = {0};
    int word_rows = slice_word_rows(slice), move_rows = slice_move_rows(slice);
    Rows rows;
    rows.sources = tables_add(tables, word_rows, 1, &gold.sources);
    rows.actions = tables_add(tables, move_rows, 1, &gold.actions.tokens);
    rows.legal = tables_add(tables, move_rows, 1, &gold.legal);
    rows.picks = tables_add(tables, move_rows, STATE_TERMS, &gold.picks);
    for (int i = 0; i < move_rows * STATE_TERMS; i++)
        rows.picks[i] = -1;
    for (int sentence = 0; sentence < slice->batch; sentence++)
        follow_moves(rows, slice, sentence, system, layout, scratch);
    tables_group(tables, &gold.actions);
    group_picks(tables, rows.picks, layout->first_rows[STATE_TERMS - 1] + word_rows, &gold);
    return gold;
}
