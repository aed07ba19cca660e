#include "support/differences.h"

#include <float.h>
#include <math.h>

enum { LONGEST_STEP = -1, SHORTEST_STEP = -13 }; // powers of two

// The losses a step to each side of the centre.
typedef struct {
    double rise, bend; // above - below; above + below - 2 centre
} Chord;

static Chord chord(LossAt *loss_at, void *context, double centre, float step) {
    double above = loss_at(context, step), below = loss_at(context, -step);
    return (Chord){above - below, above + below - 2 * centre};
}

// The five-point formula, over one and two steps to each side.
static double slope_of(Chord inner, Chord outer, double step) {
    return (8 * inner.rise - outer.rise) / (12 * step);
}

// In fp32 no one step suits every weight: a long one meets curvature or a ReLU's corner, and a short one rounding. So,
// as in Ridders' method, the step is halved, and the estimate with the least doubt counts. Its doubt is its distance
// from the next estimate, plus the fourth difference, which shows a corner, plus the rounding of the loss. Halving ends
// when the doubt is negligible, or rounding alone would be more.
double measure_slope(LossAt *loss_at, void *context) {
    double centre = loss_at(context, 0), rounding = FLT_EPSILON * fabs(centre);
    double best = NAN, least_doubt = INFINITY;
    Chord outer = chord(loss_at, context, centre, ldexpf(1, LONGEST_STEP));
    Chord inner = chord(loss_at, context, centre, ldexpf(1, LONGEST_STEP - 1));
    for (int power = LONGEST_STEP - 1; power > SHORTEST_STEP; power--) {
        float step = ldexpf(1, power);
        Chord next = chord(loss_at, context, centre, step / 2);
        double slope = slope_of(inner, outer, step);
        double doubt =
            fabs(slope - slope_of(next, inner, step / 2)) + (fabs(outer.bend - 4 * inner.bend) / 4 + rounding) / step;
        if (doubt < least_doubt) {
            least_doubt = doubt;
            best = slope;
        }
        if (least_doubt <= 1e-3 * fabs(best) || least_doubt <= rounding / (step / 2))
            break;
        outer = inner;
        inner = next;
    }
    return best;
}
