#include "ops/reference/internal.h"

#include <math.h>

typedef struct {
    double mean, deviation;
} Statistics;

static Statistics row_statistics(const float *x, int width) {
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < width; i++)
        sum += x[i];
    for (int i = 0; i < width; i++)
        squares += pow(x[i] - sum / width, 2);
    return (Statistics){sum / width, sqrt(squares / width + 1e-5)};
}

static float normalised(float x, Statistics statistics) {
    return (float)((x - statistics.mean) / statistics.deviation);
}

Status reference_norm_forward(Ops *ops, const Norm *norm) {
    (void)ops;
    int width = norm->x.columns;
    EXPECT_MATRIX(norm->x);
    EXPECT_FLOATS(norm->y, norm->x.rows, width);
    if (tensor_present(norm->residual))
        EXPECT_FLOATS(norm->residual, norm->x.rows, width);
    if (tensor_present(norm->gain)) {
        EXPECT_FLOATS(norm->gain, 1, width);
        EXPECT_FLOATS(norm->bias, 1, width);
    }
    for (int row = 0; row < norm->x.rows; row++) {
        float *x = float_row(norm->x, row);
        float *y = float_row(norm->y, row);
        for (int i = 0; i < width; i++)
            y[i] = x[i] += tensor_present(norm->residual) ? float_row(norm->residual, row)[i] : 0;
        Statistics statistics = row_statistics(x, width);
        for (int i = 0; i < width && tensor_present(norm->gain); i++)
            y[i] = normalised(x[i], statistics) * float_row(norm->gain, 0)[i] + float_row(norm->bias, 0)[i];
    }
    return OK;
}

Status reference_norm_backward(Ops *ops, const Norm *norm) {
    (void)ops;
    int width = norm->x.columns;
    EXPECT_MATRIX(norm->x);
    EXPECT_FLOATS(norm->gradient, norm->x.rows, width);
    EXPECT_FLOATS(norm->gain, 1, width);
    const float *gain = float_row(norm->gain, 0);
    for (int row = 0; row < norm->x.rows; row++) {
        float *x = float_row(norm->x, row);
        float *d = float_row(norm->gradient, row);
        Statistics statistics = row_statistics(x, width);
        double plain = 0;
        double along = 0;
        for (int i = 0; i < width; i++) {
            plain += (double)d[i] * gain[i] / width;
            along += (double)d[i] * gain[i] * normalised(x[i], statistics) / width;
        }
        for (int i = 0; i < width; i++) {
            float normal = normalised(x[i], statistics);
            x[i] = d[i] * normal;
            d[i] = (float)((d[i] * gain[i] - plain - normal * along) / statistics.deviation);
        }
    }
    return OK;
}
