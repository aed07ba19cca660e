#include "report/heat_map.h"

#include <math.h>

// In pixels.
enum { CELL = 26, LETTER = 8, GAP = 8, MARGIN = 16, KEY_HEIGHT = 30, KEY_STEP = 16, KEY_STEPS = 6, KEY_WIDTH = 130 };
enum { LABEL_COLUMNS = 20, TIP_COLUMNS = 100 };
static const double SLANT = 0.7072; // the sine and cosine of the column labels' angle
static const float FAINTEST = 0.01F;

static const char STYLE[] =
    "<style>.heat{--paper:#fff;--empty:#f0f3f8;--full:#1d4ed8;--letters:#1b2433;font:13px system-ui,sans-serif}\n"
    "@media(prefers-color-scheme:dark){.heat{--paper:#171c26;--empty:#212837;--full:#7cc4ff;--letters:#e4e9f2}}\n"
    ".heat{color-scheme:light dark}\n"
    ".heat text{fill:var(--letters,#1b2433);unicode-bidi:plaintext}.heat .key{font-size:11px;opacity:.7}\n"
    ".heat .paper{fill:var(--paper,#fff)}.heat .empty{fill:var(--empty,#f0f3f8)}.heat .full{fill:var(--full,#1d4ed8)}\n"
    ".heat .grid{stroke:var(--paper,#fff);stroke-width:2;pointer-events:none}</style>\n";

typedef struct {
    int left, top; // of the cells
    int width, height;
} Layout;

// A generous guess, since the font is the viewer's. Capitals and a few other letters are wider than most.
static int label_width(const LineList *labels, size_t index) {
    const char *label = line_list_at(labels, index);
    int wide = 0;
    for (int at = 0; label[at] && at < LABEL_COLUMNS; at++)
        wide += (label[at] >= '@' && label[at] <= 'Z') || label[at] == 'm' || label[at] == 'w';
    return LETTER * (markup_columns(label, LABEL_COLUMNS) + 1) + wide * LETTER / 2;
}

// All the maps have their cells at the same distance from the left.
static int left_edge(const HeatMap *maps, size_t count) {
    int widest = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < maps[i].rows.count; row++)
            widest = max_int(widest, label_width(&maps[i].rows, row));
    return MARGIN + widest + GAP;
}

static Layout lay_out(const HeatMap *map, int left) {
    int rise = 0, reach = (int)map->columns.count * CELL;
    for (size_t column = 0; column < map->columns.count; column++) {
        int extent = (int)(SLANT * label_width(&map->columns, column));
        rise = max_int(rise, extent);
        reach = max_int(reach, (int)column * CELL + CELL / 2 + extent);
    }
    int top = MARGIN + rise + GAP;
    return (Layout){left, top, left + reach + MARGIN, top + (int)map->rows.count * CELL};
}

static void finish_label(Markup *markup, const char *label) {
    markup_text(markup, label, LABEL_COLUMNS);
    markup_add(markup, "</text>\n");
}

static void draw_labels(Markup *markup, const HeatMap *map) {
    for (size_t column = 0; column < map->columns.count; column++) {
        markup_add(markup, "<text class=\"column\" transform=\"translate(%zu %d) rotate(-45)\">",
                   column * CELL + CELL / 2, -GAP + 2);
        finish_label(markup, line_list_at(&map->columns, column));
    }
    for (size_t row = 0; row < map->rows.count; row++) {
        markup_add(markup, "<text class=\"row\" x=\"%d\" y=\"%zu\" text-anchor=\"end\">", -GAP,
                   row * CELL + CELL / 2 + 4);
        finish_label(markup, line_list_at(&map->rows, row));
    }
}

// Each label of the tip has its own line, so that its direction cannot reorder the rest.
static void draw_cell(Markup *markup, const HeatMap *map, size_t row, size_t column) {
    float weight = map->weights[row * map->columns.count + column];
    if (!(weight >= FAINTEST))
        return;
    markup_add(markup, "<rect x=\"%zu\" y=\"%zu\" width=\"%d\" height=\"%d\" opacity=\"%.2f\"><title>", column * CELL,
               row * CELL, CELL, CELL, fminf(weight, 1));
    markup_text(markup, line_list_at(&map->columns, column), TIP_COLUMNS);
    markup_add(markup, "\n");
    markup_text(markup, line_list_at(&map->rows, row), TIP_COLUMNS);
    markup_add(markup, "\n%.2f</title></rect>\n", weight);
}

static void draw_cells(Markup *markup, const HeatMap *map) {
    size_t width = map->columns.count * CELL, height = map->rows.count * CELL;
    markup_add(markup, "<rect class=\"empty\" width=\"%zu\" height=\"%zu\"/>\n<g class=\"full\">\n", width, height);
    for (size_t row = 0; row < map->rows.count; row++)
        for (size_t column = 0; column < map->columns.count; column++)
            draw_cell(markup, map, row, column);
    markup_add(markup, "</g>\n<path class=\"grid\" d=\"");
    for (size_t x = 0; x <= width; x += CELL)
        markup_add(markup, "M%zu 0v%zu", x, height);
    for (size_t y = 0; y <= height; y += CELL)
        markup_add(markup, "M0 %zuh%zu", y, width);
    markup_add(markup, "\"/>\n");
}

static void draw_key(Markup *markup, int left, int top) {
    markup_add(markup, "<g transform=\"translate(%d %d)\"><text class=\"key\" x=\"1\" y=\"8\">0</text>\n", left, top);
    markup_add(markup, "<rect class=\"empty\" x=\"13\" width=\"%d\" height=\"8\"/>\n", KEY_STEPS * KEY_STEP);
    for (int step = 1; step < KEY_STEPS; step++)
        markup_add(markup, "<rect class=\"full\" x=\"%d\" width=\"%d\" height=\"8\" opacity=\"%.2f\"/>\n",
                   13 + step * KEY_STEP, KEY_STEP, step / (KEY_STEPS - 1.0));
    markup_add(markup, "<text class=\"key\" x=\"%d\" y=\"8\">1</text></g>\n", 18 + KEY_STEPS * KEY_STEP);
}

void heat_maps_draw(Markup *markup, const HeatMap *maps, size_t count) {
    int left = left_edge(maps, count), width = left + KEY_WIDTH + MARGIN, height = KEY_HEIGHT + MARGIN / 2;
    for (size_t i = 0; i < count; i++) {
        Layout layout = lay_out(&maps[i], left);
        width = max_int(width, layout.width);
        height += layout.height;
    }
    markup_add(markup,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"heat\" role=\"img\" aria-label=\"Heat map\" "
               "width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n%s"
               "<rect class=\"paper\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n",
               width, height, width, height, STYLE, width, height);
    int top = 0;
    for (size_t i = 0; i < count; i++) {
        Layout layout = lay_out(&maps[i], left);
        markup_add(markup, "<g class=\"map\" transform=\"translate(%d %d)\">\n", layout.left, top + layout.top);
        draw_labels(markup, &maps[i]);
        draw_cells(markup, &maps[i]);
        markup_add(markup, "</g>\n");
        top += layout.height;
    }
    draw_key(markup, left, top + KEY_HEIGHT / 2 - 2);
    markup_add(markup, "</svg>\n");
}

void heat_map_free(HeatMap *map) {
    line_list_free(&map->rows);
    line_list_free(&map->columns);
    free(map->weights);
    map->weights = NULL;
}
