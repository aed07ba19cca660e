#include "parser/slice.h"

#include "base/random.h"
#include "ops/budget.h"

Slice slice_take(const ParserExample *examples, int count, SliceCapacity capacity) {
    Slice slice = {.examples = examples};
    for (; slice.batch < min_int(count, capacity.batch); slice.batch++) {
        int longest = max_int(slice.longest, examples[slice.batch].length);
        if (longest + 1 > capacity.rows / (slice.batch + 1))
            break;
        slice.longest = longest;
    }
    return slice;
}

Status slice_plan(Pool *pool, SliceCapacity wanted, int longest,
                  void (*allocate)(void *context, Pool *pool, SliceCapacity capacity), void *context) {
    size_t free_bytes = budget_free_bytes(pool->ops);
    for (int rows = wanted.rows;; rows /= 2) {
        SliceCapacity capacity = {.rows = max_int(rows, longest + 1)};
        capacity.batch = min_int(wanted.batch, capacity.rows / 2);
        Pool measured = {.ops = pool->ops, .measuring = true};
        allocate(context, &measured, capacity);
        if (budget_fits(&measured, free_bytes)) {
            allocate(context, pool, capacity);
            return ops_status(pool->ops);
        }
        if (capacity.rows == longest + 1)
            return fail(FAULT_MEMORY,
                        "a sentence of %d words needs %.1f MiB beside the model, and the device has %.1f MiB left",
                        longest, mebibytes(measured.bytes), mebibytes(free_bytes));
    }
}

Dropout slice_dropout(const Slice *slice, int site) {
    Dropout dropout = slice->dropout;
    dropout.key = (uint32_t)hash_combine(dropout.key, (uint64_t)site);
    dropout.batch = slice->batch;
    return dropout;
}

Status tables_prepare(Tables *tables, const ParserModel *model) {
    int most = max_int(parser_action_count(model), (int)model->vocabulary.characters.strings.count);
    for (int feature = 0; feature < FEATURES; feature++)
        most = max_int(most, (int)model->vocabulary.features[feature].strings.count);
    TRY(ALLOCATE(tables->tally, most));
    return ALLOCATE(tables->host, tables->device.rows);
}

int32_t *tables_add(Tables *tables, int rows, int columns, Tensor *table) {
    int32_t *values = tables->host + tables->used;
    *table = tensor_reshape(tensor_rows(tables->device, tables->used, rows * columns), rows, columns);
    tables->used += rows * columns;
    return memset(values, 0, (size_t)(rows * columns) * sizeof *values);
}

void tables_group(Tables *tables, TokenList *list) {
    int rows = list->tokens.rows;
    int32_t *order = tables_add(tables, rows, 1, &list->order);
    int32_t *starts = tables_add(tables, rows + 1, 1, &list->starts);
    int distinct = embedding_group_rows(tables->host + list->tokens.offset, rows, tables->tally, order, starts);
    list->order.rows = starts[distinct];
    list->starts.rows = distinct + 1;
    tables->used -= rows - distinct;
}

void tables_upload(Tables *tables, Ops *ops) {
    ops_upload(ops, tensor_rows(tables->device, 0, tables->used), tables->host);
    tables->used = 0;
}

void tables_free(Tables *tables) {
    free(tables->host);
    free(tables->tally);
    *tables = (Tables){0};
}
