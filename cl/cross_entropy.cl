// Softmax, smoothed loss and gradient in one launch: a group for each row.
#include "softmax.cl"

#ifdef UNPADDED
#define NO_TARGET (-1)
#else
#define NO_TARGET TOKEN_PAD
#endif

KERNEL cross_entropy(TENSOR(real, logits), TENSOR(const float, bias), TENSOR(const int, targets), TENSOR(float, losses),
                     float smoothing, float gradient_scale) {
    local float scratch[GROUP];
    int index = get_group_id(0);
    int target = *ROW(targets, index);
    LogitRow row = {ROW(logits, index), ROW(bias, 0), COLUMNS(logits)};
    float target_logit = logit_at(row, target);
    float own_sum;
    float normaliser = log_sum_exp(row, &own_sum, scratch);
    float mean = group_sum(own_sum, scratch) / row.classes;
    if (get_local_id(0) == 0)
        *ROW(losses, index) = target == NO_TARGET ? 0 : normaliser - (1 - smoothing) * target_logit - smoothing * mean;
    barrier(CLK_GLOBAL_MEM_FENCE); // all have read the target's logit
    if (gradient_scale == 0)
        return;

    EACH_LOGIT_VECTOR(row) {
        floatv wanted = wanted_share(row, column, target, smoothing);
        floatv gradient = gradient_scale * (exponential(load_logits(row, column) - normaliser) - wanted);
        store_logits(row, column, target == NO_TARGET ? (floatv)0.0f : gradient);
    }
}
