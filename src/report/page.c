#include "report/page.h"

#include <math.h>

enum { NAME_COLUMNS = 200, CELL_COLUMNS = 1000 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n<style>\n"
    ":root{color-scheme:light dark;--page:#f4f6fa;--card:#fff;--ink:#1b2433;--faint:#5d6b82;--rule:#e2e7ef;"
    "--training:#2563eb;--validation:#d9560b}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#0e1219;--card:#171c26;--ink:#e4e9f2;--faint:#93a0b5;"
    "--rule:#2a3242;--training:#7cc4ff;--validation:#ffab5e}}\n"
    "body{max-width:1080px;margin:0 auto;padding:28px 20px;background:var(--page);color:var(--ink);"
    "font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere;display:flex;flex-direction:column;gap:14px}\n"
    "h1,h2,p,dl,dd{margin:0}h1{font-size:28px;line-height:1.25}h2{font-size:16px}p,dt,th{color:var(--faint)}\n"
    "section,.figures div{background:var(--card);border:1px solid var(--rule);border-radius:10px;padding:14px 18px;"
    "min-width:0}section p{font-size:13px;margin-bottom:8px}\n"
    ".figures,.charts{display:grid;gap:14px;grid-template-columns:repeat(auto-fit,minmax(150px,1fr))}\n"
    ".figures dt{font-size:13px}.figures dd{font-size:24px;font-weight:600}\n"
    ".charts{grid-template-columns:repeat(auto-fit,minmax(min(400px,100%),1fr))}\n"
    ".chart{display:block;font-size:11px}.chart text{fill:var(--faint)}.rule{stroke:var(--rule)}\n"
    ".training{color:var(--training)}.validation{color:var(--validation)}\n"
    "polyline{fill:none;stroke:currentColor;stroke-width:1.8;stroke-linejoin:round}circle{fill:currentColor}\n"
    "table{width:100%;table-layout:fixed;border-collapse:collapse}th{font-size:13px;font-weight:500;text-align:left}\n"
    "th,td{padding:7px 16px 7px 0;vertical-align:top}td{border-top:1px solid var(--rule);overflow:hidden}\n"
    ".scroll{overflow-x:auto}.heat{display:block;margin:auto}\n"
    ".facts{columns:220px;column-gap:32px;margin-top:6px;font-size:14px}\n"
    ".facts div{display:flex;justify-content:space-between;gap:12px;padding:3px 0;break-inside:avoid;"
    "border-bottom:1px solid var(--rule)}\n</style>\n";

void showcase_free(Showcase *showcase) {
    line_list_free(&showcase->cells);
    heat_map_free(&showcase->map);
}

static const char *metric_title(const char *metric) {
    static const char *const TITLES[][2] = {{"bleu", "BLEU"}, {"chrf", "chrF"}, {"exact", "exact match"}};
    for (size_t i = 0; i < COUNT_OF(TITLES); i++)
        if (strcmp(metric, TITLES[i][0]) == 0)
            return TITLES[i][1];
    return metric;
}

static double number_in(const json_t *record, const char *key) {
    return json_number_value(json_object_get(record, key));
}

static void add_header(Markup *markup, const Page *page) {
    const History *history = page->history;
    markup_add(markup, "%s<title>", HEAD);
    markup_text(markup, page->name, NAME_COLUMNS);
    markup_add(markup, " · clseq</title>\n</head>\n<body>\n<header><h1><bdi>");
    markup_text(markup, page->name, NAME_COLUMNS);
    bool early = history->step < page->steps;
    markup_add(markup, "</bdi></h1>\n<p>clseq training run · %s step ",
               !page->finished ? "at"
               : early         ? "stopped early at"
                               : "complete at");
    markup_count(markup, history->step);
    if (early) {
        markup_add(markup, " of ");
        markup_count(markup, page->steps);
    }
    if (history->resumes)
        markup_add(markup, " · resumed %d time%s", history->resumes, history->resumes == 1 ? "" : "s");
    markup_add(markup, "</p></header>\n");
}

static void add_duration(Markup *markup, double seconds) {
    long whole = lround(seconds);
    if (whole < 60)
        markup_add(markup, "%.1f s", seconds);
    else if (whole < 3600)
        markup_add(markup, "%ld min %ld s", whole / 60, whole % 60);
    else
        markup_add(markup, "%ld h %ld min", whole / 3600, whole / 60 % 60);
}

static void add_best(Markup *markup, const History *history) {
    if (history->curves[SERIES_SCORE].count)
        markup_add(markup, "<div><dt>Best %s</dt><dd>%.2f</dd></div>\n", metric_title(history->metric),
                   number_in(history->best, history->metric));
    markup_add(markup, "<div><dt>Validation loss</dt><dd>%.3f</dd></div>\n<div><dt>Model kept from step</dt><dd>",
               number_in(history->best, "loss"));
    markup_count(markup, llround(number_in(history->best, "step")));
    markup_add(markup, "</dd></div>\n");
}

static void add_figures(Markup *markup, const History *history) {
    markup_add(markup, "<dl class=\"figures\">\n");
    if (history->best)
        add_best(markup, history);
    markup_add(markup, "<div><dt>Training time</dt><dd>");
    add_duration(markup, history->seconds);
    markup_add(markup, "</dd></div>\n");
    if (history->start) {
        markup_add(markup, "<div><dt>Weights</dt><dd>");
        markup_count(markup, llround(number_in(history->start, "parameters")));
        markup_add(markup, "</dd></div>\n");
    }
    markup_add(markup, "</dl>\n");
}

static void add_charts(Markup *markup, const Page *page) {
    const Curve *curves = page->history->curves;
    double steps = page->finished ? page->history->step : page->steps;
    markup_add(markup, "<div class=\"charts\">\n<section id=\"loss\"><h2>Loss</h2><p>By step: <span "
                       "class=\"training\">━ training</span>, with its regularisation, and <span "
                       "class=\"validation\">● validation</span></p>\n");
    chart_draw(markup, &curves[SERIES_LOSS], &curves[SERIES_VALID_LOSS], steps);
    if (curves[SERIES_SCORE].count) {
        markup_add(markup, "</section>\n<section id=\"score\"><h2>Score</h2><p>Validation %s, by step</p>\n",
                   metric_title(page->history->metric));
        chart_draw(markup, NULL, &curves[SERIES_SCORE], steps);
    } else {
        markup_add(markup, "</section>\n<section id=\"score\"><h2>Score</h2><p>Validation loss, by step</p>\n");
        chart_draw(markup, NULL, &curves[SERIES_VALID_LOSS], steps);
    }
    markup_add(markup, "</section>\n<section id=\"speed\"><h2>Speed</h2><p>In %s a second, by step</p>\n", page->items);
    chart_draw(markup, &curves[SERIES_SPEED], NULL, steps);
    markup_add(markup, "</section>\n<section id=\"rate\"><h2>Learning rate</h2><p>By step</p>\n");
    chart_draw(markup, &curves[SERIES_RATE], NULL, steps);
    markup_add(markup, "</section>\n</div>\n");
}

static void add_samples(Markup *markup, const Showcase *showcase) {
    size_t columns = 0;
    markup_add(markup, "<section id=\"samples\"><h2>%s</h2><p>From the latest validation</p>\n<table>\n<tr>",
               showcase->title);
    for (; showcase->headings[columns]; columns++)
        markup_add(markup, "<th>%s</th>", showcase->headings[columns]);
    for (size_t i = 0; columns && i < showcase->cells.count; i++) {
        markup_add(markup, "%s<td dir=\"auto\">", i % columns ? "" : "</tr>\n<tr>");
        markup_text(markup, line_list_at(&showcase->cells, i), CELL_COLUMNS);
        markup_add(markup, "</td>");
    }
    markup_add(markup, "</tr>\n</table></section>\n");
}

static void add_map(Markup *markup, const Showcase *showcase) {
    markup_add(markup, "<section id=\"map\"><h2>%s</h2><p>%s</p>\n<div class=\"scroll\">", showcase->map_title,
               showcase->map_caption);
    heat_maps_draw(markup, &showcase->map, 1);
    markup_add(markup, "</div></section>\n");
}

static void add_value(Markup *markup, const json_t *value) {
    if (json_is_string(value))
        markup_text(markup, json_string_value(value), CELL_COLUMNS);
    else if (json_is_integer(value))
        markup_add(markup, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        markup_add(markup, "%g", json_real_value(value));
    else if (json_is_boolean(value))
        markup_add(markup, "%s", json_is_true(value) ? "yes" : "no");
}

static void add_setup(Markup *markup, const json_t *start) {
    markup_add(markup, "<section id=\"device\"><h2>Device</h2>");
    add_value(markup, json_object_get(start, "plan"));
    markup_add(markup, "</section>\n<section id=\"settings\"><h2>Settings</h2><dl class=\"facts\">\n");
    const char *key = NULL;
    json_t *value = NULL, *settings = json_object_get(start, "settings");
    json_object_foreach(settings, key, value) {
        markup_add(markup, "<div><dt>");
        markup_text(markup, key, NAME_COLUMNS);
        markup_add(markup, "</dt><dd>");
        add_value(markup, value);
        markup_add(markup, "</dd></div>\n");
    }
    markup_add(markup, "</dl></section>\n");
}

Status page_write(const Page *page, const char *path) {
    Markup markup = {0};
    add_header(&markup, page);
    add_figures(&markup, page->history);
    add_charts(&markup, page);
    if (page->showcase->cells.count)
        add_samples(&markup, page->showcase);
    if (page->showcase->map.weights)
        add_map(&markup, page->showcase);
    if (page->history->start)
        add_setup(&markup, page->history->start);
    markup_add(&markup, "</body>\n</html>\n");
    return markup_save(&markup, path);
}
