// The batched Stack-LSTM against a naive stack of one sentence in double precision, on random actions.
#include "base/memory.h"
#include "base/random.h"
#include "nn/lstm.h"
#include "support/models.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

enum { LAYERS = 3, INPUTS = 3, UNITS = 5, BATCH = 4, ACTIONS = 16, ROWS = ACTIONS * BATCH, TRIALS = 4 };

typedef enum { POP = -1, HOLD, PUSH } Action;

typedef struct {
    Parameters parameters;
    RecurrentStack lstm;
    float *weights;
    Action actions[BATCH][ACTIONS];
    bool in_lockstep; // each action takes a step, as in parsing. Otherwise only pushes do, as in training
    // A push takes the input of its step. The loss is the sum of each top times its probe.
    float inputs[ROWS][INPUTS], probes[BATCH][ACTIONS][UNITS];
} Problem;

typedef struct {
    double h[LAYERS][UNITS], c[LAYERS][UNITS];
} State;

typedef float Tops[BATCH][ACTIONS][UNITS]; // after each action

static void problem_start(Problem *problem, Ops *ops, uint64_t seed) {
    *problem = (Problem){.parameters.pool.ops = ops,
                         .in_lockstep = seed % 2,
                         .lstm = {CELL_LSTM, LAYERS, .directions = 1, .units = UNITS, .input_width = INPUTS}};
    recurrent_declare(&problem->lstm, &problem->parameters, "stack");
    assert_ok(parameters_allocate(&problem->parameters, true));
    assert_ok(ALLOCATE(problem->weights, problem->parameters.size));
    Random random = {seed};
    for (size_t i = 0; i < problem->parameters.size; i++)
        problem->weights[i] = 2 * random_uniform(&random) - 1;
    parameters_upload(&problem->parameters, problem->weights);
    for (int sentence = 0; sentence < BATCH; sentence++)
        for (int action = 0, depth = 0; action < ACTIONS; action++) {
            static const Action choices[] = {PUSH, PUSH, PUSH, HOLD, POP, POP};
            depth += problem->actions[sentence][action] = choices[random_below(&random, depth ? 6 : 4)];
            for (int i = 0; i < INPUTS; i++)
                problem->inputs[action * BATCH + sentence][i] = random_normal(&random);
            for (int i = 0; i < UNITS; i++)
                problem->probes[sentence][action][i] = random_normal(&random);
        }
}

static void problem_free(Problem *problem) {
    free(problem->weights);
    parameters_release(&problem->parameters);
}

static double weight_at(const Problem *problem, const Parameter *matrix, int row, int column) {
    return problem->weights[matrix->master.offset + row * matrix->master.stride + column];
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static State naive_push(const Problem *problem, const State *below, const float *input) {
    State top = {0};
    for (int layer = 0; layer < LAYERS; layer++)
        for (int unit = 0; unit < UNITS; unit++) {
            double gates[4];
            for (int gate = 0; gate < 4; gate++) {
                int row = gate * UNITS + unit;
                gates[gate] = weight_at(problem, problem->lstm.weights[layer].bias, 0, row);
                for (int i = 0; i < (layer ? UNITS : INPUTS); i++)
                    gates[gate] += weight_at(problem, problem->lstm.weights[layer].ih, row, i) *
                                   (layer ? top.h[layer - 1][i] : input[i]);
                for (int i = 0; i < UNITS; i++)
                    gates[gate] += weight_at(problem, problem->lstm.weights[layer].hh, row, i) * below->h[layer][i];
            }
            top.c[layer][unit] = sigmoid(gates[1]) * below->c[layer][unit] + sigmoid(gates[0]) * tanh(gates[2]);
            top.h[layer][unit] = sigmoid(gates[3]) * tanh(top.c[layer][unit]);
        }
    return top;
}

// Returns the loss.
static double naive_run(const Problem *problem, Tops tops) {
    double loss = 0;
    for (int sentence = 0; sentence < BATCH; sentence++) {
        State stack[ACTIONS + 1] = {0};
        for (int action = 0, depth = 0, pushes = 0; action < ACTIONS; action++) {
            if (problem->actions[sentence][action] == PUSH) {
                int step = problem->in_lockstep ? action : pushes++;
                stack[depth + 1] = naive_push(problem, &stack[depth], problem->inputs[step * BATCH + sentence]);
            }
            depth += problem->actions[sentence][action];
            for (int unit = 0; unit < UNITS; unit++) {
                tops[sentence][action][unit] = (float)stack[depth].h[LAYERS - 1][unit];
                loss += stack[depth].h[LAYERS - 1][unit] * problem->probes[sentence][action][unit];
            }
        }
    }
    return loss;
}

static float naive_slope(Problem *problem, float *value) {
    Tops unused;
    float middle = *value, above = middle + 0x1p-10F, below = middle - 0x1p-10F;
    *value = above;
    double rise = naive_run(problem, unused);
    *value = below;
    rise -= naive_run(problem, unused);
    *value = middle;
    return (float)(rise / ((double)above - below));
}

typedef struct {
    Tops tops;
    float d_inputs[ROWS][INPUTS];
} Result;

// `top_rows` gets the row of the output that is on top after each action, or -1.
static void plan_actions(const Problem *problem, int32_t sources[ROWS], int top_rows[BATCH][ACTIONS]) {
    for (int sentence = 0; sentence < BATCH; sentence++) {
        int32_t pushed[ACTIONS] = {0};
        StackPlan plan = {.sources = sources + sentence, .batch = BATCH, .pushed = pushed};
        for (int action = 0; action < ACTIONS; action++) {
            Action kind = problem->actions[sentence][action];
            if (kind == PUSH || problem->in_lockstep)
                stack_plan_push(&plan);
            if (kind != PUSH && problem->in_lockstep) // the step's push is taken back
                stack_plan_pop(&plan);
            if (kind == POP)
                stack_plan_pop(&plan);
            top_rows[sentence][action] = plan.depth ? pushed[plan.depth - 1] * BATCH + sentence : -1;
        }
    }
}

// Forward in calls of `span` steps, then backward.
static Result batched_run(Problem *problem, int span) {
    Ops *ops = problem->parameters.pool.ops;
    Pool pool = {.ops = ops};
    int32_t sources[ROWS] = {0};
    int top_rows[BATCH][ACTIONS];
    plan_actions(problem, sources, top_rows);
    LstmMemory memory =
        lstm_allocate(&problem->lstm, &pool, (LstmCapacity){BATCH, ROWS, .training = true, .pops = true});
    LstmInput input = {pool_tensor(&pool, TYPE_F32, ROWS, INPUTS), BATCH,
                       .sources = pool_tensor(&pool, TYPE_I32, ROWS, 1)};
    ops_upload(ops, input.input, problem->inputs);
    ops_upload(ops, input.sources, sources);
    Recurrent run = lstm_bind(&problem->lstm, &memory, input);
    for (Recurrent part = run; part.first_step < ACTIONS; part.first_step += span) {
        part.end_step = part.first_step + span;
        ops_recurrent_forward(ops, part);
    }

    Result result = {0};
    float outputs[ROWS][UNITS], d_outputs[ROWS][UNITS] = {0};
    assert_ok(ops_download(ops, recurrent_top(&run)->output, outputs));
    for (int sentence = 0; sentence < BATCH; sentence++)
        for (int action = 0; action < ACTIONS; action++)
            for (int unit = 0, row = top_rows[sentence][action]; row >= 0 && unit < UNITS; unit++) {
                result.tops[sentence][action][unit] = outputs[row][unit];
                d_outputs[row][unit] += problem->probes[sentence][action][unit];
            }
    ops_upload(ops, recurrent_top(&run)->d_output, d_outputs);
    lstm_backward(ops, &problem->lstm, &run, input.input, false);
    assert_ok(ops_download(ops, input.input, result.d_inputs));
    pool_release(&pool);
    return result;
}

static void tops_equal_those_of_a_naive_stack(void **state) {
    for (uint64_t seed = 0; seed < 10 * TRIALS; seed++) {
        Problem problem;
        problem_start(&problem, *state, seed);
        Tops expected;
        naive_run(&problem, expected);
        Result result = batched_run(&problem, seed / 2 % 2 ? 1 : ACTIONS);
        assert_close(relative_error((float *)result.tops, (float *)expected, ROWS * UNITS), 0, 1e-5);
        problem_free(&problem);
    }
}

static void assert_slopes(Problem *problem, float *values, const float *gradient, size_t count) {
    float slopes[ROWS * UNITS];
    assert_in_range(count, 1, COUNT_OF(slopes));
    for (size_t i = 0; i < count; i++)
        slopes[i] = naive_slope(problem, &values[i]);
    assert_close(relative_error(gradient, slopes, count), 0, 1e-4);
}

static void every_gradient_equals_its_finite_difference(void **state) {
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Problem problem;
        problem_start(&problem, *state, seed);
        Result result = batched_run(&problem, ACTIONS);
        float *gradient = download_floats(*state, problem.parameters.gradient);
        for (int i = 0; i < problem.parameters.named_count; i++) {
            const NamedWeight *weight = &problem.parameters.named[i];
            assert_slopes(&problem, problem.weights + weight->offset, gradient + weight->offset, weight_size(weight));
        }
        assert_slopes(&problem, (float *)problem.inputs, (float *)result.d_inputs, ROWS * INPUTS);
        free(gradient);
        problem_free(&problem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tops_equal_those_of_a_naive_stack),
        cmocka_unit_test(every_gradient_equals_its_finite_difference),
    };
    int failed = cmocka_run_group_tests(tests, reference_setup, ops_teardown);
    return failed + cmocka_run_group_tests(tests, opencl_setup, ops_teardown);
}
