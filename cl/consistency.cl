// The loss of cl/cross_entropy.cl for two passes over one token, with their symmetric divergence: a group for each
// pair.
#include "softmax.cl"

KERNEL consistent_cross_entropy(TENSOR(real, logits), TENSOR(const float, bias), TENSOR(const int, targets),
                                TENSOR(float, losses), float smoothing, float gradient_scale, float consistency) {
    local float scratch[GROUP];
    int first = 2 * get_group_id(0);
    int target = *ROW(targets, first);
    LogitRow rows[2] = {{ROW(logits, first), ROW(bias, 0), COLUMNS(logits)},
                        {ROW(logits, first + 1), ROW(bias, 0), COLUMNS(logits)}};
    float2 own_sums, normalisers, divergences; // divergences: KL(p | q) and KL(q | p)
    float own_sum;
    normalisers.x = log_sum_exp(rows[0], &own_sum, scratch);
    own_sums.x = own_sum;
    normalisers.y = log_sum_exp(rows[1], &own_sum, scratch);
    own_sums.y = own_sum;
    float2 own = 0.0f;
    EACH_LOGIT_VECTOR(rows[0]) {
        floatv log_p = load_logits(rows[0], column) - normalisers.x;
        floatv log_q = load_logits(rows[1], column) - normalisers.y;
        floatv gap = column + LANES < COLUMNS(logits) ? log_p - log_q : (floatv)0.0f;
        own += (float2)(sum_lanes(exponential(log_p) * gap), -sum_lanes(exponential(log_q) * gap));
    }
    divergences.x = group_sum(own.x, scratch);
    divergences.y = group_sum(own.y, scratch);
    float2 means;
    means.x = group_sum(own_sums.x, scratch) / COLUMNS(logits);
    means.y = group_sum(own_sums.y, scratch) / COLUMNS(logits);
    if (get_local_id(0) == 0) {
        float2 at_target = (float2)(logit_at(rows[0], target), logit_at(rows[1], target));
        float2 loss = normalisers - (1 - smoothing) * at_target - smoothing * means + consistency * divergences;
        *ROW(losses, first) = target == TOKEN_PAD ? 0 : 0.5f * loss.x;
        *ROW(losses, first + 1) = target == TOKEN_PAD ? 0 : 0.5f * loss.y;
    }
    barrier(CLK_GLOBAL_MEM_FENCE); // the target's logits have been read
    if (gradient_scale == 0)
        return;

    EACH_LOGIT_VECTOR(rows[0]) {
        floatv wanted = wanted_share(rows[0], column, target, smoothing);
        floatv log_p = load_logits(rows[0], column) - normalisers.x;
        floatv log_q = load_logits(rows[1], column) - normalisers.y;
        floatv p = exponential(log_p), q = exponential(log_q), gap = log_p - log_q;
        floatv d_p = p - wanted + consistency * (p * (gap - divergences.x) + p - q);
        floatv d_q = q - wanted + consistency * (q * (-gap - divergences.y) + q - p);
        store_logits(rows[0], column, target == TOKEN_PAD ? (floatv)0.0f : 0.5f * gradient_scale * d_p);
        store_logits(rows[1], column, target == TOKEN_PAD ? (floatv)0.0f : 0.5f * gradient_scale * d_q);
    }
}
