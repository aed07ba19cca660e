// Draws curves as SVG, for the style sheet of a page.
#ifndef CLSEQ_REPORT_CHART_H
#define CLSEQ_REPORT_CHART_H

#include "report/markup.h"

enum { CHART_WIDTH = 480, CHART_HEIGHT = 220 }; // pixels

typedef struct {
    double at, value;
} Point;

// All zeros is empty. The owner frees `points`.
typedef struct {
    Point *points; // finite, from left to right
    size_t count, capacity;
} Curve;

MUST_CHECK Status curve_add(Curve *curve, Point point);

typedef struct {
    const Curve *curve;
    const char *style; // its class
    bool dotted;
} Trace;

// Of the horizontal axis. A logarithmic one covers the points, and the others run from 0 to Chart.end.
typedef enum { SCALE_WHOLE, SCALE_FRACTIONAL, SCALE_LOGARITHMIC } Scale;

typedef struct {
    const Trace *traces;
    size_t count;
    const char *unit; // of Point.at, in the singular
    Scale scale;
    double end;
    bool zoomed; // the vertical axis need not show zero
} Chart;

// A long curve is drawn as the means of runs of its points.
void chart_draw(Markup *markup, const Chart *chart);
// Over a run's steps: a line through `training` and one with dots through `validation`. Either may be NULL.
void chart_draw_run(Markup *markup, const Curve *training, const Curve *validation, double steps);

#endif
