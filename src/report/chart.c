#include "report/chart.h"

#include <float.h>
#include <math.h>

// In pixels: the picture, and the edges of the plot in it.
enum { WIDTH = 480, HEIGHT = 220, LEFT = 52, RIGHT = 462, TOP = 10, BOTTOM = 196 };
enum { MOST_POINTS = 300, MOST_DOTS = 60, INTERVALS = 5 };

// Ticks lie at the multiples of `tick`.
typedef struct {
    double low, high, tick;
} Axis;

typedef struct {
    Point points[MOST_POINTS];
    size_t count;
} Outline;

static Outline outline_of(const Curve *curve) {
    Outline outline = {0};
    size_t total = curve ? curve->count : 0;
    outline.count = total < MOST_POINTS ? total : MOST_POINTS;
    for (size_t i = 0; i < outline.count; i++) {
        size_t first = i * total / outline.count, end = (i + 1) * total / outline.count;
        for (size_t at = first; at < end; at++) {
            outline.points[i].step += curve->points[at].step / (double)(end - first);
            outline.points[i].value += curve->points[at].value / (double)(end - first);
        }
    }
    return outline;
}

// 1, 2 or 5 times a power of ten.
static double round_tick(double range) {
    double least = range / INTERVALS, power = pow(10, floor(log10(least))), times = least / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

// It always shows zero.
static Axis value_axis(const Outline *outlines, size_t count) {
    double low = 0, high = 0;
    for (const Outline *outline = outlines; outline < outlines + count; outline++)
        for (size_t i = 0; i < outline->count; i++) {
            low = fmin(low, outline->points[i].value);
            high = fmax(high, outline->points[i].value);
        }
    if (high - low < DBL_MIN / DBL_EPSILON)
        return (Axis){0, 1, 0.2};
    double tick = round_tick(high - low);
    return (Axis){floor(low / tick) * tick, ceil(high / tick) * tick, tick};
}

static double place(Axis axis, double value, double from, double to) {
    return from + (to - from) * (value - axis.low) / (axis.high - axis.low);
}

static void add_tick_value(Markup *markup, double value, Axis axis) {
    if (value != 0 && axis.high >= 1e6 && axis.high < 1e9)
        markup_add(markup, "%gM", value / 1e6);
    else if (value != 0 && axis.high >= 1e4 && axis.high < 1e6)
        markup_add(markup, "%gk", value / 1e3);
    else
        markup_add(markup, "%g", value);
    markup_add(markup, "</text>\n");
}

static void draw_axes(Markup *markup, Axis steps, Axis values) {
    for (long i = lround(values.low / values.tick); i <= lround(values.high / values.tick); i++) {
        double value = (double)i * values.tick, y = place(values, value, BOTTOM, TOP);
        markup_add(markup, "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                   LEFT, y, RIGHT, LEFT - 8, y + 4);
        add_tick_value(markup, value, values);
    }
    for (int i = 0; i * steps.tick <= steps.high; i++) {
        markup_add(markup, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
                   place(steps, i * steps.tick, LEFT, RIGHT), BOTTOM + 18);
        add_tick_value(markup, i * steps.tick, steps);
    }
}

static void draw_curve(Markup *markup, const Outline *outline, Axis steps, Axis values, bool validation) {
    const Point *end = outline->points + outline->count;
    if (!outline->count)
        return;
    markup_add(markup, "<g class=\"%s\"><polyline points=\"", validation ? "validation" : "training");
    for (const Point *point = outline->points; point < end; point++)
        markup_add(markup, "%.1f,%.1f ", place(steps, point->step, LEFT, RIGHT),
                   place(values, point->value, BOTTOM, TOP));
    markup_add(markup, "\"/>\n");
    bool dotted = outline->count <= (validation ? MOST_DOTS : 1);
    for (const Point *point = outline->points; dotted && point < end; point++)
        markup_add(markup, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>step %.0f: %.4g</title></circle>\n",
                   place(steps, point->step, LEFT, RIGHT), place(values, point->value, BOTTOM, TOP), point->step,
                   point->value);
    markup_add(markup, "</g>\n");
}

void chart_draw(Markup *markup, const Curve *training, const Curve *validation, double steps) {
    const Outline outlines[] = {outline_of(training), outline_of(validation)};
    Axis across = {0, fmax(steps, 1), round_tick(fmax(steps, INTERVALS))};
    Axis values = value_axis(outlines, COUNT_OF(outlines));
    markup_add(markup, "<svg class=\"chart\" viewBox=\"0 0 %d %d\">\n", WIDTH, HEIGHT);
    draw_axes(markup, across, values);
    draw_curve(markup, &outlines[0], across, values, false);
    draw_curve(markup, &outlines[1], across, values, true);
    markup_add(markup, "</svg>\n");
}
