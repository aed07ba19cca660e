// Copies, matrix products and sums.
#include "base/memory.h"
#include "ops/reference/internal.h"

#include <math.h>
#include <string.h>

void reference_zero(Tensor tensor) {
    for (int row = 0; row < tensor.rows; row++)
        memset(float_row(tensor, row), 0, (size_t)tensor.columns * sizeof(float));
}

void reference_copy(Tensor from, Tensor to) {
    for (int row = 0; row < to.rows; row++)
        memmove(float_row(to, row), float_row(from, row), (size_t)to.columns * sizeof(float));
}

Status reference_clear(Ops *ops, const Clear *clear) {
    (void)ops;
    EXPECT_MATRIX(clear->tensor);
    reference_zero(clear->tensor);
    return OK;
}

Status reference_gather(Ops *ops, const Gather *gather) {
    (void)ops;
    bool listed = tensor_present(gather->rows);
    EXPECT_MATRIX(gather->to);
    EXPECT_FLOATS(gather->from, gather->from.rows, gather->to.columns);
    if (listed)
        EXPECT_LIST(gather->rows, gather->to.rows, 0, gather->from.rows - 1);
    else
        EXPECT(gather->from.rows >= gather->to.rows);

    for (int row = 0; row < gather->to.rows; row++) {
        int source = listed ? *int_row(gather->rows, row) : row;
        reference_copy(tensor_rows(gather->from, source, 1), tensor_rows(gather->to, row, 1));
    }
    return OK;
}

// Four floats of a row, wherever they start. The sanitizers check them as one, and so take a quarter of the time.
typedef float Four __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));

// Adds four rows of b, each times its factor, in their order. The factors lie `step` apart, and the rows `stride`.
static void add_four_rows(const float *factors, ptrdiff_t step, const float *b0, ptrdiff_t stride, float *c, int n) {
    float a0 = factors[0], a1 = factors[step], a2 = factors[2 * step], a3 = factors[3 * step];
    const float *b1 = b0 + stride, *b2 = b1 + stride, *b3 = b2 + stride;
    int j = 0;
    for (; j + 4 <= n; j += 4)
        *(Four *)(c + j) = *(Four *)(c + j) + a0 * *(const Four *)(b0 + j) + a1 * *(const Four *)(b1 + j) +
                           a2 * *(const Four *)(b2 + j) + a3 * *(const Four *)(b3 + j);
    for (; j < n; j++)
        c[j] = c[j] + a0 * b0[j] + a1 * b1[j] + a2 * b2[j] + a3 * b3[j];
}

// c += a * b, where b is [k, n] as it lies, so that the inner loop runs along rows.
static void add_product(Tensor a, bool transpose_a, Tensor b, Tensor c) {
    ptrdiff_t step = transpose_a ? a.stride : 1;
    for (int i = 0; i < c.rows; i++) {
        const float *factors = transpose_a ? float_row(a, 0) + i : float_row(a, i);
        float *c_row = float_row(c, i);
        int k = 0;
        for (; k + 4 <= b.rows; k += 4)
            add_four_rows(factors + k * step, step, float_row(b, k), b.stride, c_row, c.columns);
        for (; k < b.rows; k++) {
            float factor = factors[k * step];
            const float *b_row = float_row(b, k);
            for (int j = 0; j < c.columns; j++)
                c_row[j] += factor * b_row[j];
        }
    }
}

// c += a * b^T
static Status add_transposed_product(Tensor a, Tensor b, Tensor c) {
    float *values;
    TRY(ALLOCATE(values, (size_t)b.rows * (size_t)b.columns));
    Tensor turned = tensor_reshape((Tensor){.buffer = &(HostBuffer){.bytes = values}}, b.columns, b.rows);
    for (int j = 0; j < b.rows; j++) {
        const float *b_row = float_row(b, j);
        for (int k = 0; k < b.columns; k++)
            values[(ptrdiff_t)k * b.rows + j] = b_row[k];
    }
    add_product(a, false, turned, c);
    free(values);
    return OK;
}

static Status expect_gemm(const Gemm *gemm) {
    int m = gemm->c.rows;
    int n = gemm->c.columns;
    int k = gemm->transpose_a ? gemm->a.rows : gemm->a.columns;
    EXPECT(!(gemm->transpose_a && gemm->transpose_b));
    EXPECT(!(gemm->tanh && gemm->relu));
    EXPECT_MATRIX(gemm->c);
    EXPECT_FLOATS(gemm->a, gemm->transpose_a ? k : m, gemm->transpose_a ? m : k);
    if (is_quantized(gemm->b))
        EXPECT(gemm->transpose_b);
    else
        EXPECT_FLOATS(gemm->b, gemm->transpose_b ? n : k, gemm->transpose_b ? k : n);
    if (tensor_present(gemm->bias))
        EXPECT_FLOATS(gemm->bias, 1, n);
    return OK;
}

Status reference_gemm(Ops *ops, const Gemm *gemm) {
    (void)ops;
    TRY(expect_gemm(gemm));
    if (!gemm->accumulate)
        reference_zero(gemm->c);
    if (is_quantized(gemm->b))
        TRY(reference_add_int8_product(gemm->a, gemm->b, gemm->c));
    else if (gemm->transpose_b)
        TRY(add_transposed_product(gemm->a, gemm->b, gemm->c));
    else
        add_product(gemm->a, gemm->transpose_a, gemm->b, gemm->c);

    for (int i = 0; i < gemm->c.rows; i++) {
        float *c = float_row(gemm->c, i);
        for (int j = 0; j < gemm->c.columns; j++) {
            if (tensor_present(gemm->bias))
                c[j] += float_row(gemm->bias, 0)[j];
            if (gemm->tanh)
                c[j] = tanhf(c[j]);
            if (gemm->relu && c[j] < 0)
                c[j] = 0;
            c[j] *= dropout_factor(gemm->dropout, i, j);
        }
    }
    return OK;
}

Status reference_tanh_backward(Ops *ops, const TanhBackward *step) {
    (void)ops;
    EXPECT_MATRIX(step->output);
    EXPECT_FLOATS(step->gradient, step->output.rows, step->output.columns);
    for (int row = 0; row < step->output.rows; row++) {
        for (int column = 0; column < step->output.columns; column++) {
            float factor = dropout_factor(step->dropout, row, column);
            float tanh_x = factor == 0 ? 0 : float_row(step->output, row)[column] / factor;
            float_row(step->gradient, row)[column] *= factor * (1 - tanh_x * tanh_x);
        }
    }
    return OK;
}

Status reference_gemm_tanh_backward(Ops *ops, const GemmTanhBackward *step) {
    Gemm product = gemm_before_tanh(step);
    TRY(reference_gemm(ops, &product));
    return reference_tanh_backward(ops, &step->tanh);
}

Status reference_gemm_relu_backward(Ops *ops, const GemmReluBackward *step) {
    TRY(reference_gemm(ops, &(Gemm){.a = step->a, .b = step->b, .c = step->gradient}));
    EXPECT_FLOATS(step->output, step->gradient.rows, step->gradient.columns);
    for (int row = 0; row < step->output.rows; row++)
        for (int column = 0; column < step->output.columns; column++)
            if (float_row(step->output, row)[column] <= 0)
                float_row(step->gradient, row)[column] = 0;
    return OK;
}

Status reference_column_sum(Ops *ops, const ColumnSum *sum) {
    (void)ops;
    EXPECT_MATRIX(sum->x);
    EXPECT_FLOATS(sum->sums, 1, sum->x.columns);
    for (int row = 0; row < sum->x.rows; row++)
        for (int column = 0; column < sum->x.columns; column++)
            float_row(sum->sums, 0)[column] += float_row(sum->x, row)[column];
    return OK;
}

Status reference_weight_gradients(Ops *ops, const WeightGradients *list) {
    for (const GradientTerm *term = list->terms; term < list->terms + list->count; term++) {
        EXPECT_FLOATS(term->d_weight, term->d_y.columns, term->x.columns);
        Gemm product = gradient_product(term);
        TRY(reference_gemm(ops, &product));
        if (tensor_present(term->d_bias))
            TRY(reference_column_sum(ops, &(ColumnSum){term->d_y, term->d_bias}));
    }
    return OK;
}
