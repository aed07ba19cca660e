#include "parser/decoder.h"

#include "nn/linear.h"
#include "nn/loss.h"
#include "parser/oracle.h"

enum { MOST_ROWS = 4096, DECODER_TABLE_COLUMNS = 4 + STATE_TERMS }; // configurations and picks

static void allocate(void *context, Pool *pool, SliceCapacity capacity) {
    ParserDecoder *decoder = context;
    const ParserModel *model = decoder->model;
    ElementType real = pool->ops->real;
    LstmCapacity moves = {.batch = capacity.batch, .rows = 2 * capacity.rows};
    int actions = parser_action_count(model);
    decoder->capacity = capacity;
    decoder->tables.device =
        pool_tensor(pool, TYPE_I32, capacity.rows * (WORD_TABLE_COLUMNS + DECODER_TABLE_COLUMNS) + actions, 1);
    decoder->words = word_network_allocate(model, pool, capacity, false);
    decoder->stack_memory = lstm_allocate(&model->stack, pool, moves);
    decoder->history_memory = lstm_allocate(&model->history, pool, moves);
    decoder->pushed = pool_tensor(pool, real, moves.rows, model->stack.input_width);
    decoder->embedded_actions = pool_tensor(pool, real, moves.rows, model->history.input_width);
    decoder->actions = pool_tensor(pool, TYPE_I32, moves.rows, 1);
    decoder->sources = pool_tensor(pool, TYPE_I32, moves.rows, 1);
    decoder->hidden = pool_tensor(pool, real, capacity.batch, model->options.hidden);
    decoder->logits = logits_allocate(pool, capacity.batch, actions);
    decoder->fronts = pool_tensor(pool, TYPE_I32, capacity.batch, 1);
}

Status parser_decoder_reserve(ParserDecoder *decoder, const ParserCorpus *corpus) {
    int64_t all_rows = (int64_t)min_int(corpus->count, decoder->batch) * (corpus->longest + 1);
    SliceCapacity wanted = {decoder->batch, all_rows < MOST_ROWS ? (int)all_rows : MOST_ROWS};
    if (wanted.rows <= decoder->wanted_rows && corpus->longest < decoder->capacity.rows)
        return OK;
    parser_decoder_release(decoder);
    decoder->pool.ops = decoder->model->parameters.pool.ops;
    TRY(slice_plan(&decoder->pool, wanted, corpus->longest, allocate, decoder));
    decoder->wanted_rows = wanted.rows;
    return tables_prepare(&decoder->tables, decoder->model);
}

// Uploads the slice's tables, and returns what all its moves share.
static Transition start_slice(ParserDecoder *decoder, const Slice *slice) {
    const ParserModel *model = decoder->model;
    Tables *tables = &decoder->tables;
    word_network_describe(&decoder->words, slice, tables);
    Transition move = {.system = parser_system(&model->options),
                       .layout = decoder->words.layout,
                       .logits = tensor_rows(decoder->logits, 0, slice->batch),
                       .bias = model->output_bias->master,
                       .fronts = tensor_rows(decoder->fronts, 0, slice->batch)};
    int32_t *moves = tables_add(tables, parser_action_count(model), 1, &move.moves);
    for (int action = 0; action < move.moves.rows; action++)
        moves[action] = (int32_t)parser_action_move(&model->vocabulary, action);
    int size = configuration_words(slice->longest);
    int32_t *configurations = tables_add(tables, slice->batch, size, &move.configurations);
    int32_t *picks = tables_add(tables, slice->batch, STATE_TERMS, &move.picks);
    for (int sentence = 0; sentence < slice->batch; sentence++)
        configuration_picks(configuration_start(configurations + sentence * size, slice->examples[sentence].length), 0,
                            &move.layout, sentence, picks + sentence * STATE_TERMS);
    tables_upload(tables, decoder->pool.ops);
    return move;
}

static Tensor at_step(const Transition *move, Tensor sequence) {
    return tensor_rows(sequence, move->step * move->layout.batch, move->layout.batch);
}

// One step of an LSTM, and its term.
static void advance(ParserDecoder *decoder, const Transition *move, Recurrent *run, StateTerm term) {
    run->first_step = move->step;
    run->end_step = move->step + 1;
    ops_recurrent_forward(decoder->pool.ops, *run);
    linear_forward(decoder->pool.ops, decoder->model->terms[term], at_step(move, recurrent_top(run)->output),
                   at_step(move, word_network_term(&decoder->words, term, run->steps * run->batch)));
}

// Every sentence pushes its front at every move. Where the move was a pop, the source takes the stack back.
static void queue_moves(ParserDecoder *decoder, const Slice *slice) {
    const ParserModel *model = decoder->model;
    Ops *ops = decoder->pool.ops;
    int rows = slice_move_rows(slice);
    Transition move = start_slice(decoder, slice);
    word_network_forward(&decoder->words, ops, slice);
    Recurrent stack = lstm_bind(&model->stack, &decoder->stack_memory,
                                (LstmInput){.input = tensor_rows(decoder->pushed, 0, rows),
                                            .batch = slice->batch,
                                            .sources = tensor_rows(decoder->sources, 0, rows)});
    Recurrent history =
        lstm_bind(&model->history, &decoder->history_memory,
                  (LstmInput){.input = tensor_rows(decoder->embedded_actions, 0, rows), .batch = slice->batch});
    PickSum state = {.terms = decoder->words.terms,
                     .picks = move.picks,
                     .bias = model->hidden_bias->master,
                     .output = tensor_rows(decoder->hidden, 0, slice->batch)};
    ops->stepping = true;
    for (; move.step < 2 * slice->longest; move.step++) {
        move.actions = at_step(&move, decoder->actions);
        move.sources = at_step(&move, decoder->sources);
        ops_pick_sum(ops, state);
        linear_forward(ops, model->output, state.output, move.logits);
        ops_transition(ops, move);
        ops_gather(
            ops, (Gather){.from = decoder->words.vectors, .to = at_step(&move, decoder->pushed), .rows = move.fronts});
        advance(decoder, &move, &stack, TERM_STACK);
        embedding_forward(ops, &model->actions, move.actions, (Dropout){0}, at_step(&move, decoder->embedded_actions));
        advance(decoder, &move, &history, TERM_HISTORY);
    }
    ops->stepping = false;
}

// `actions` are one sentence's, `stride` apart.
static Status build_tree(const ParserModel *model, Configuration *now, const int32_t *actions, int stride, Arc *arcs) {
    TransitionSystem system = parser_system(&model->options);
    for (int step = 0; step < 2 * now->length; step++) {
        int action = actions[step * stride];
        bool exists = action >= 0 && action < parser_action_count(model);
        Move move = exists ? parser_action_move(&model->vocabulary, action) : MOVE_NONE;
        if (!(configuration_moves(now, system) >> move & 1))
            return fail(FAULT_DEVICE, "the device made an illegal move: run `clseq check`");
        Link link = move_link(now, system, move);
        if (link.dependent >= 0)
            arcs[link.dependent] = (Arc){link.head, parser_action_label(&model->vocabulary, action)};
        configuration_move(now, system, move, step);
    }
    return OK;
}

static Status parse_slice(ParserDecoder *decoder, const Slice *slice, Arc *arcs) {
    Ops *ops = decoder->pool.ops;
    int rows = slice_move_rows(slice), replays;
    int32_t *actions = decoder->tables.host; // free again once uploaded
    do {
        replays = ops->replays;
        queue_moves(decoder, slice);
        TRY(ops_download(ops, tensor_rows(decoder->actions, 0, rows), actions));
    } while (ops->replays != replays);
    for (int sentence = 0; sentence < slice->batch; sentence++) {
        const ParserExample *example = &slice->examples[sentence];
        TRY(build_tree(decoder->model, configuration_start(actions + rows, example->length), actions + sentence,
                       slice->batch, arcs + example->first_word));
    }
    return OK;
}

Status parser_decode(ParserDecoder *decoder, const ParserCorpus *corpus, Arc *arcs) {
    if (corpus->words)
        TRY(parser_decoder_reserve(decoder, corpus));
    for (int done = 0; done < corpus->count && corpus->examples[done].length;) {
        Slice slice = slice_take(corpus->examples + done, corpus->count - done, decoder->capacity);
        TRY(parse_slice(decoder, &slice, arcs));
        done += slice.batch;
    }
    return OK;
}

void parser_decoder_release(ParserDecoder *decoder) {
    pool_release(&decoder->pool);
    tables_free(&decoder->tables);
    decoder->wanted_rows = 0;
}
