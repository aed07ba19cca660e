// Draws tables of weights, such as attention, as SVG that follows the viewer's light or dark scheme.
#ifndef CLSEQ_REPORT_HEAT_MAP_H
#define CLSEQ_REPORT_HEAT_MAP_H

#include "io/text/line_list.h"
#include "report/markup.h"

// All zeros is empty.
typedef struct {
    LineList rows, columns; // the labels
    float *weights;         // [rows, columns], from 0 to 1
} HeatMap;

// One <svg> element, with the maps one below another. It serves as a file too.
void heat_maps_draw(Markup *markup, const HeatMap *maps, size_t count);
void heat_map_free(HeatMap *map);

#endif
