#include "report/chart.h"

#include <float.h>
#include <math.h>

// In pixels: the edges of the plot.
enum { LEFT = 52, RIGHT = 462, TOP = 10, BOTTOM = 196 };
enum { MOST_POINTS = 300, MOST_DOTS = 60, INTERVALS = 5 };
static const double NARROWEST = 1e-3; // a value axis, as a share of its top
static const double LEAST_ON_LOG_AXIS = 1e-3;

// Ticks lie at the multiples of `tick`. On a logarithmic axis all three are exponents of ten.
typedef struct {
    double low, high, tick;
    bool logarithmic;
} Axis;

typedef struct {
    Point points[MOST_POINTS];
    size_t count;
} Outline;

static Outline outline_of(const Curve *curve) {
    Outline outline = {0};
    size_t total = curve->count;
    outline.count = total < MOST_POINTS ? total : MOST_POINTS;
    for (size_t i = 0; i < outline.count; i++) {
        size_t first = i * total / outline.count, end = (i + 1) * total / outline.count;
        for (const Point *point = curve->points + first; point < curve->points + end; point++) {
            outline.points[i].at += point->at / (double)(end - first);
            outline.points[i].value += point->value / (double)(end - first);
        }
    }
    return outline;
}

// 1, 2 or 5 times a power of ten.
static double round_tick(double range) {
    double least = range / INTERVALS, power = pow(10, floor(log10(least))), times = least / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

// The corners of the box round all that is drawn. They are infinite if nothing is.
typedef struct {
    Point low, high;
} Bounds;

static Bounds bounds_of(const Chart *chart) {
    Bounds box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const Trace *trace = chart->traces; trace < chart->traces + chart->count; trace++) {
        Outline outline = outline_of(trace->curve);
        for (const Point *point = outline.points; point < outline.points + outline.count; point++) {
            box.low = (Point){fmin(box.low.at, point->at), fmin(box.low.value, point->value)};
            box.high = (Point){fmax(box.high.at, point->at), fmax(box.high.value, point->value)};
        }
    }
    return box;
}

static Axis value_axis(Bounds box, bool zoomed) {
    double low = box.low.value, high = box.high.value;
    if (!zoomed || low > high) {
        low = fmin(low, 0);
        high = fmax(high, 0);
    }
    low -= fmax(0, NARROWEST * fabs(high) - (high - low));
    if (high - low < DBL_MIN / DBL_EPSILON)
        return (Axis){0, 1, 0.2, false};
    double tick = round_tick(high - low);
    return (Axis){floor(low / tick) * tick, ceil(high / tick) * tick, tick, false};
}

static double exponent_of(double value) {
    return log10(fmax(value, LEAST_ON_LOG_AXIS));
}

static Axis across_axis(const Chart *chart, Bounds box) {
    if (chart->scale != SCALE_LOGARITHMIC) {
        double end = chart->scale == SCALE_WHOLE ? fmax(chart->end, 1) : chart->end > 0 ? chart->end : 1;
        return (Axis){0, end, round_tick(chart->scale == SCALE_WHOLE ? fmax(end, INTERVALS) : end), false};
    }
    double low = box.low.at > box.high.at ? 0 : floor(exponent_of(box.low.at));
    return (Axis){low, fmax(low + 1, ceil(exponent_of(box.high.at))), 1, true};
}

static double place(Axis axis, double value, double from, double to) {
    return from + (to - from) * ((axis.logarithmic ? exponent_of(value) : value) - axis.low) / (axis.high - axis.low);
}

static void add_tick_value(Markup *markup, double value, Axis axis) {
    double largest = axis.logarithmic ? value : axis.high;
    if (value != 0 && largest >= 1e6 && largest < 1e9)
        markup_add(markup, "%gM", value / 1e6);
    else if (value != 0 && largest >= 1e4 && largest < 1e6)
        markup_add(markup, "%gk", value / 1e3);
    else
        markup_add(markup, "%g", value);
    markup_add(markup, "</text>\n");
}

static void draw_axes(Markup *markup, Axis across, Axis values) {
    for (long i = lround(values.low / values.tick); i <= lround(values.high / values.tick); i++) {
        double value = (double)i * values.tick, y = place(values, value, BOTTOM, TOP);
        markup_add(markup, "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
                   LEFT, y, RIGHT, LEFT - 8, y + 4);
        add_tick_value(markup, value, values);
    }
    for (int i = (int)across.low; i * across.tick <= across.high; i++) {
        double value = across.logarithmic ? pow(10, i) : i * across.tick;
        markup_add(markup, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", place(across, value, LEFT, RIGHT),
                   BOTTOM + 18);
        add_tick_value(markup, value, across);
    }
}

static void draw_trace(Markup *markup, const Trace *trace, const char *unit, Axis across, Axis values) {
    Outline outline = outline_of(trace->curve);
    const Point *end = outline.points + outline.count;
    if (!outline.count)
        return;
    markup_add(markup, "<g class=\"%s\"><polyline points=\"", trace->style);
    for (const Point *point = outline.points; point < end; point++)
        markup_add(markup, "%.1f,%.1f ", place(across, point->at, LEFT, RIGHT),
                   place(values, point->value, BOTTOM, TOP));
    markup_add(markup, "\"/>\n");
    bool dotted = outline.count <= (trace->dotted ? MOST_DOTS : 1);
    for (const Point *point = outline.points; dotted && point < end; point++)
        markup_add(markup, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s %.*f: %.4g</title></circle>\n",
                   place(across, point->at, LEFT, RIGHT), place(values, point->value, BOTTOM, TOP), unit,
                   point->at == floor(point->at) ? 0 : 2, point->at, point->value);
    markup_add(markup, "</g>\n");
}

void chart_draw(Markup *markup, const Chart *chart) {
    Bounds box = bounds_of(chart);
    Axis across = across_axis(chart, box), values = value_axis(box, chart->zoomed);
    markup_add(markup, "<svg class=\"chart\" viewBox=\"0 0 %d %d\">\n", CHART_WIDTH, CHART_HEIGHT);
    draw_axes(markup, across, values);
    for (size_t i = 0; i < chart->count; i++)
        draw_trace(markup, &chart->traces[i], chart->unit, across, values);
    markup_add(markup, "</svg>\n");
}

void chart_draw_run(Markup *markup, const Curve *training, const Curve *validation, double steps) {
    const Curve none = {0};
    const Trace traces[] = {{training ? training : &none, "training", false},
                            {validation ? validation : &none, "validation", true}};
    chart_draw(markup, &(Chart){.traces = traces, .count = COUNT_OF(traces), .unit = "step", .end = steps});
}

Status curve_add(Curve *curve, Point point) {
    TRY(RESERVE(curve->points, curve->capacity, curve->count + 1));
    curve->points[curve->count++] = point;
    return OK;
}
