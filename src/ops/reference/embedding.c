#include "ops/reference/internal.h"

Status reference_embed(Ops *ops, const Embed *embed) {
    (void)ops;
    EXPECT_MATRIX(embed->output);
    EXPECT_FLOATS(embed->table, embed->table.rows, embed->output.columns);
    EXPECT_LIST(embed->tokens, embed->output.rows, 0, embed->table.rows - 1);

    for (int row = 0; row < embed->output.rows; row++) {
        const float *entry = float_row(embed->table, *int_row(embed->tokens, row));
        float *output = float_row(embed->output, row);
        for (int unit = 0; unit < embed->output.columns; unit++)
            output[unit] = embed->scale * entry[unit] * dropout_factor(embed->dropout, row, unit);
    }
    return OK;
}

// The reference has no use for `starts`, but a device relies on it: each run is one token's.
static Status expect_runs(const EmbedBackward *embed) {
    int runs = embed->starts.rows - 1;
    EXPECT_LIST(embed->starts, runs + 1, 0, embed->order.rows);
    const int32_t *starts = int_row(embed->starts, 0);
    const int32_t *order = int_row(embed->order, 0);
    const int32_t *tokens = int_row(embed->tokens, 0);
    EXPECT(starts[0] == 0 && starts[runs] == embed->order.rows);
    for (int run = 0; run < runs; run++) {
        EXPECT(starts[run] < starts[run + 1]);
        for (int i = starts[run]; i < starts[run + 1]; i++)
            EXPECT(tokens[order[i]] == tokens[order[starts[run]]]);
    }
    return OK;
}

Status reference_embed_backward(Ops *ops, const EmbedBackward *embed) {
    (void)ops;
    EXPECT_MATRIX(embed->d_output);
    EXPECT_FLOATS(embed->d_table, embed->d_table.rows, embed->d_output.columns);
    EXPECT_LIST(embed->tokens, embed->d_output.rows, 0, embed->d_table.rows - 1);
    EXPECT_LIST(embed->order, embed->order.rows, 0, embed->d_output.rows - 1);
    TRY(expect_runs(embed));

    for (int i = 0; i < embed->order.rows; i++) {
        int row = *int_row(embed->order, i);
        float *d_entry = float_row(embed->d_table, *int_row(embed->tokens, row));
        const float *d_output = float_row(embed->d_output, row);
        for (int unit = 0; unit < embed->d_output.columns; unit++)
            d_entry[unit] += embed->scale * d_output[unit] * dropout_factor(embed->dropout, row, unit);
    }
    return OK;
}
