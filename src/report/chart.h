// Draws curves over the steps of a run, as SVG for the report's style sheet.
#ifndef CLSEQ_REPORT_CHART_H
#define CLSEQ_REPORT_CHART_H

#include "report/markup.h"

typedef struct {
    double step, value;
} Point;

// All zeros is empty. The owner frees `points`.
typedef struct {
    Point *points; // finite, in order of their steps
    size_t count, capacity;
} Curve;

// A line through `training` and one with dots through `validation`; either may be NULL. The axis covers `steps`.
// A long curve is drawn as the means of runs of its points.
void chart_draw(Markup *markup, const Curve *training, const Curve *validation, double steps);

#endif
