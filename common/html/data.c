#include "html/data.h"

#include "html/escape.h"
#include "report/words.h"
#include "json/write.h"

#include <math.h>

/* Each list stops at a number of bytes, so the bound on the page holds whatever is in the lists. Phases share these. */
enum { ROW_BYTES = 600000, CELL_BYTES = 600000, MARK_BYTES = 900000 };
enum { SPOT_BYTES = 60000, MOST_SPOTS_OF_A_TRACE = 80 };
enum { LABEL_BYTES = 500000, LONGEST_LABEL = 160, DETAIL_BYTES = 1000000, LONGEST_DETAIL = 4096 };

/* Strings that are written once and named by their position. */
struct string_list {
    size_t budget, longest;
    struct buf json;
    struct map places;
    bool cut;
};

struct data_writer {
    struct buf *out;
    const struct findings *findings;
    size_t phases;
    bool scrambled, different_work;
    /* They are apart so that long names can't crowd out the short ones. */
    struct string_list labels, details;
};

/* Position 0 is the unknown string, and 1 stands for any that didn't fit. */
static uint32_t string_place(struct string_list *list, symbol string)
{
    enum { UNKNOWN, LEFT_OUT, FIRST };
    uint32_t place = map_get(&list->places, string);
    if (place || !string)
        return string ? place : UNKNOWN;
    if (list->json.len >= list->budget) {
        list->cut = true;
        return LEFT_OUT;
    }
    place = FIRST + (uint32_t)list->places.count;
    *map_at(&list->places, string) = place;
    buf_putc(&list->json, ',');
    html_add_json_string(&list->json, symbol_text(string), list->longest);
    return place;
}

static void put_strings(struct buf *out, const char *key, struct string_list *list)
{
    json_open(out, key, '[');
    buf_puts(out, "\"\",\"(left out to keep the page small)\"");
    buf_add(out, buf_text(&list->json));
    json_close(out, ']');
    buf_release(&list->json);
    map_release(&list->places);
}

static void put_label(struct data_writer *writer, const char *key, symbol label)
{
    json_put_int(writer->out, key, string_place(&writer->labels, label));
}

static void put_detail(struct data_writer *writer, const char *key, symbol detail)
{
    if (detail)
        json_put_int(writer->out, key, string_place(&writer->details, detail));
}

static void put_name(struct buf *out, const char *key, symbol name)
{
    json_key(out, key);
    html_add_json_string(out, symbol_text(name), LONGEST_LABEL);
}

static void put_sides(struct buf *out, const char *key, int64_t a, int64_t b)
{
    if (a == NO_TIME || b == NO_TIME)
        return;
    json_open(out, key, '[');
    json_put_int(out, NULL, a);
    json_put_int(out, NULL, b);
    json_close(out, ']');
}

static void put_times(struct buf *out, const char *key, const struct tally_sum *sum)
{
    put_sides(out, key, sum->time[SIDE_A], sum->time[SIDE_B]);
}

static struct text step_gap_of(const struct findings *findings, symbol phase)
{
    const finding_list *gaps = findings_of(findings, "step_gap");
    for (size_t i = 0; i < gaps->count; i++)
        if (json_get_symbol(gaps->items[i].line, "phase") == phase)
            return gaps->items[i].line;
    return text_of("");
}

static void put_budget(struct buf *out, struct text gap)
{
    static const struct {
        const char *key, *a, *b;
    } parts[] = {{"span", "a_span_us", "b_span_us"},
                 {"compute", "a_compute_us", "b_compute_us"},
                 {"comm", "a_comm_us", "b_comm_us"},
                 {"copy", "a_copy_us", "b_copy_us"},
                 {"idle", "a_idle_us", "b_idle_us"}};
    json_open(out, "budget", '{');
    json_put_real(out, "steps", get_steps(gap));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        put_sides(out, parts[i].key, json_get_time(gap, parts[i].a), json_get_time(gap, parts[i].b));
    json_close(out, '}');
}

/* The waterfall must end where the verdict does, which is at GPU time when the `diff` has no step time. */
static void put_step_time(struct data_writer *writer, symbol phase)
{
    struct text figures = figures_of_phase(findings_total(writer->findings), phase);
    struct text step_time = json_get(figures, "step_time");
    struct text gap = step_gap_of(writer->findings, phase);
    const char *verdict = get_string(step_time.len ? step_time : figures, "verdict");
    json_put_flag(writer->out, "similar", strcmp(verdict, "similar") == 0);
    if (figures.len && !step_time.len)
        return;
    if (gap.len && json_get_int(gap, "steps", 1) > 0) {
        put_budget(writer->out, gap);
    } else if (step_time.len) {
        json_open(writer->out, "budget", '{');
        json_put_real(writer->out, "steps", get_steps(figures));
        put_sides(writer->out, "span", json_get_time(step_time, "a_us"), json_get_time(step_time, "b_us"));
        json_close(writer->out, '}');
    }
}

static void put_classes(struct data_writer *writer, const struct tally_phase *phase)
{
    json_open(writer->out, "classes", '[');
    for (size_t i = 0; i < phase->classes.count; i++) {
        const struct tally_class *class = &phase->classes.items[i];
        json_open(writer->out, NULL, '{');
        put_label(writer, "name", class->class);
        put_times(writer->out, "all", &class->all);
        put_times(writer->out, "compute", &class->compute);
        json_close(writer->out, '}');
    }
    json_close(writer->out, ']');
}

/* The length of the output at which a list that starts now must stop. */
static size_t stop_after(const struct data_writer *writer, size_t bytes)
{
    return writer->out->len + bytes / writer->phases;
}

static void put_cells(struct data_writer *writer, const struct tally_phase *phase)
{
    struct buf *out = writer->out;
    size_t stop = stop_after(writer, CELL_BYTES);
    size_t written = 0;
    json_open(out, "cells", '[');
    for (; written < phase->cells.count && out->len < stop; written++) {
        const struct tally_cell *cell = &phase->cells.items[written];
        json_open(out, NULL, '[');
        json_put_int(out, NULL, cell->pass);
        json_put_int(out, NULL, cell->layer);
        put_label(writer, NULL, cell->role);
        put_times(out, NULL, &cell->sum);
        json_close(out, ']');
    }
    json_close(out, ']');
    json_put_flag(out, "cellsCut", phase->cells_cut || written < phase->cells.count);
}

static void put_row_side(struct data_writer *writer, const struct tally_row *row, int side)
{
    const struct tally_kernel *kernel = &row->kernels[side];
    if (!row->sum.count[side]) {
        json_put_raw(writer->out, NULL, text_of("null"));
        return;
    }
    json_open(writer->out, NULL, '{');
    json_put_count(writer->out, "calls", row->sum.count[side]);
    put_label(writer, "title", kernel->title);
    put_detail(writer, "name", kernel->name);
    put_detail(writer, "op", kernel->op);
    put_detail(writer, "shapes", kernel->shapes);
    put_detail(writer, "dtypes", kernel->dtypes);
    put_detail(writer, "module", kernel->module);
    json_close(writer->out, '}');
}

static void put_row(struct data_writer *writer, const struct tally_row *row)
{
    struct buf *out = writer->out;
    json_open(out, NULL, '{');
    json_put_int(out, "id", row->number);
    put_label(writer, "role", row->role);
    put_label(writer, "class", row->class);
    if (row->first_layer >= 0)
        put_sides(out, "layers", row->first_layer, row->last_layer);
    if (row->confidence >= 0)
        json_put_real(out, "confidence", row->confidence);
    put_times(out, "time", &row->sum);
    json_open(out, "sides", '[');
    for (int side = 0; side < SIDES; side++)
        put_row_side(writer, row, side);
    json_close(out, ']');
    json_close(out, '}');
}

static int by_row_time(const void *left, const void *right)
{
    const struct tally_row *x = left;
    const struct tally_row *y = right;
    int64_t x_time = MAX(x->sum.time[SIDE_A], x->sum.time[SIDE_B]);
    int64_t y_time = MAX(y->sum.time[SIDE_A], y->sum.time[SIDE_B]);
    return x_time != y_time ? ORDER(y_time, x_time) : ORDER(x->number, y->number);
}

/* The longest come first, so they are the ones that fit and that get their full names. */
static void put_rows(struct data_writer *writer, struct tally_phase *phase)
{
    size_t stop = stop_after(writer, ROW_BYTES);
    size_t written = 0;
    size_t calls = 0;
    VEC_SORT(&phase->rows, by_row_time);
    json_open(writer->out, "rows", '[');
    for (; written < phase->rows.count && writer->out->len < stop; written++) {
        const struct tally_row *row = &phase->rows.items[written];
        put_row(writer, row);
        calls += row->sum.count[SIDE_A] + row->sum.count[SIDE_B];
    }
    json_close(writer->out, ']');
    json_put_flag(writer->out, "rowsCut", calls < phase->sum.count[SIDE_A] + phase->sum.count[SIDE_B]);
}

/* Starts count from each side's first mark, since a script's numbers can't hold a clock's nanoseconds. */
static void put_mark(struct data_writer *writer, const struct tally_mark *mark, int64_t origins[SIDES])
{
    struct buf *out = writer->out;
    json_open(out, NULL, '[');
    json_put_int(out, NULL, mark->pass);
    json_put_int(out, NULL, mark->layer);
    put_label(writer, NULL, mark->role);
    json_put_int(out, NULL, mark->row);
    for (int side = 0; side < SIDES; side++) {
        if (mark->start[side] == NO_TIME) {
            json_put_raw(out, NULL, text_of("null"));
            continue;
        }
        if (origins[side] == NO_TIME)
            origins[side] = mark->start[side];
        json_open(out, NULL, '[');
        put_label(writer, NULL, mark->titles[side]);
        json_put_int(out, NULL, mark->start[side] - origins[side]);
        json_put_int(out, NULL, mark->time[side]);
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void put_sample(struct data_writer *writer, const struct tally_sample *sample)
{
    struct buf *out = writer->out;
    int64_t origins[SIDES] = {NO_TIME, NO_TIME};
    size_t stop = stop_after(writer, MARK_BYTES);
    size_t written = 0;
    json_open(out, "sample", '{');
    put_sides(out, "steps", sample->steps[SIDE_A], sample->steps[SIDE_B]);
    json_open(out, "marks", '[');
    for (; written < sample->marks.count && out->len < stop; written++)
        put_mark(writer, &sample->marks.items[written], origins);
    json_close(out, ']');
    json_put_flag(out, "cut", sample->cut || written < sample->marks.count);
    json_put_flag(out, "otherGpus", sample->other_gpus);
    json_close(out, '}');
}

/* What can't be trusted is not written, so no picture can show it. */
static void put_phase(struct data_writer *writer, struct tally_phase *phase)
{
    const struct tally_sample *sample = tally_typical_step(phase);
    json_open(writer->out, NULL, '{');
    put_name(writer->out, "name", phase->phase);
    json_put_count(writer->out, "steps", phase->steps);
    put_times(writer->out, "time", &phase->sum);
    if (!writer->different_work)
        put_step_time(writer, phase->phase);
    if (!writer->different_work && !writer->scrambled) {
        put_classes(writer, phase);
        put_cells(writer, phase);
    }
    if (!writer->scrambled) {
        put_rows(writer, phase);
        if (sample)
            put_sample(writer, sample);
    }
    json_close(writer->out, '}');
}

/* Logarithmic axes have no place for zero, and the bounds keep their ratios finite. */
static bool can_be_plotted(struct text line)
{
    static const char *const keys[] = {"flops", "bytes", "calls", "own_us"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!(json_get_real(line, keys[i]) >= 1e-3 && json_get_real(line, keys[i]) < 1e30))
            return false;
    return true;
}

static void put_peak(struct buf *out, const char *key, double peak)
{
    json_put_real(out, key, peak >= 1e-3 && peak < 1e30 ? peak : NAN);
}

static void put_spot(struct data_writer *writer, const struct finding *row, bool compares)
{
    static const struct {
        const char *key, *field;
    } labels[] = {{"op", "op"}, {"dtype", "dtype"}, {"gpu", "hardware"}, {"peak", "peak"}, {"assumed", "assumed"}};
    struct buf *out = writer->out;
    struct text line = row->line;
    const struct catalog *catalog = writer->findings->catalog;
    bool is_baseline = row->trace == NO_INDEX || json_get(line, "gpu_name").len;
    struct buf shapes = {0};
    say_shapes(&shapes, line);
    json_open(out, NULL, '{');
    json_put_int(out, "side", compares && !is_baseline && row->trace < SIDES ? row->trace : -1);
    put_label(writer, "run", is_baseline ? json_get_symbol(line, "gpu_name") : catalog_label(catalog, row->trace));
    json_put_index(out, "row", json_get_index(line, "row"));
    if (row->trace == SIDE_A && !writer->different_work)
        json_put_index(out, "twin", json_get_index(line, "b_row"));
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        put_label(writer, labels[i].key, json_get_symbol(line, labels[i].field));
    put_label(writer, "shapes", shapes.len ? symbol_intern(buf_text(&shapes)) : SYM_NONE);
    json_put_real(out, "calls", json_get_real(line, "calls"));
    json_put_real(out, "each", 1000 * json_get_real(line, "own_us") / json_get_real(line, "calls"));
    json_put_real(out, "flops", json_get_real(line, "flops"));
    json_put_real(out, "bytes", json_get_real(line, "bytes"));
    json_put_real(out, "share", json_get_real(line, "ideal_us") / json_get_real(line, "own_us"));
    put_peak(out, "tflops", json_get_real(line, "peak_tflops"));
    put_peak(out, "gbps", json_get_real(line, "peak_gbps"));
    json_close(out, '}');
    buf_release(&shapes);
}

/* A trace's `roofline` records come longest first. */
static void put_spots(struct data_writer *writer)
{
    const finding_list *rows = findings_of(writer->findings, "roofline");
    bool compares = writer->findings->catalog->traces.count == SIDES;
    size_t stop = writer->out->len + SPOT_BYTES;
    struct map counts = {0};
    bool cut = false;
    json_open(writer->out, "spots", '[');
    for (size_t i = 0; i < rows->count && !writer->scrambled; i++) {
        if (!can_be_plotted(rows->items[i].line))
            continue;
        if ((*map_at(&counts, (uint32_t)rows->items[i].trace))++ < MOST_SPOTS_OF_A_TRACE && writer->out->len < stop)
            put_spot(writer, &rows->items[i], compares);
        else
            cut = true;
    }
    json_close(writer->out, ']');
    json_put_flag(writer->out, "spotsCut", cut);
    map_release(&counts);
}

static void put_runs(struct buf *out, const struct catalog *catalog)
{
    symbol devices[SIDES] = {SYM_NONE, SYM_NONE};
    for (size_t side = 0; side < SIDES && side < catalog->traces.count; side++)
        devices[side] = catalog->traces.items[side].device;
    bool by_device = devices[SIDE_A] && devices[SIDE_B] && devices[SIDE_A] != devices[SIDE_B];
    json_open(out, "runs", '[');
    for (int side = 0; side < SIDES; side++)
        put_name(out, NULL, by_device ? devices[side] : catalog_label(catalog, side));
    json_close(out, ']');
}

/* In the order of the verdict. */
static int by_phase_time(const void *left, const void *right)
{
    const struct tally_phase *x = left;
    const struct tally_phase *y = right;
    int order = ORDER(y->sum.time[SIDE_A], x->sum.time[SIDE_A]);
    return order ? order : ORDER(x->phase, y->phase);
}

void html_add_data(struct buf *out, struct tally *tally, const struct findings *findings)
{
    /* A stream may have kept its findings and dropped its pairs. */
    const finding_list *gaps = findings_of(findings, "step_gap");
    for (size_t i = 0; i < gaps->count; i++)
        tally_phase(tally, json_get_symbol(gaps->items[i].line, "phase"));
    VEC_SORT(&tally->phases, by_phase_time);

    struct buf json = {0};
    struct data_writer writer = {
        .out = &json,
        .findings = findings,
        .phases = MAX(tally->phases.count, (size_t)1),
        .scrambled = findings_are_scrambled(findings),
        .different_work = findings_have_warning(findings, "DIFFERENT_WORKLOAD"),
        .labels = {LABEL_BYTES, LONGEST_LABEL},
        .details = {DETAIL_BYTES, LONGEST_DETAIL},
    };
    json_open(&json, NULL, '{');
    put_runs(&json, findings->catalog);
    put_spots(&writer);
    json_open(&json, "phases", '[');
    for (size_t i = 0; i < tally->phases.count; i++)
        put_phase(&writer, &tally->phases.items[i]);
    json_close(&json, ']');
    json_put_flag(&json, "scrambled", writer.scrambled);
    json_put_flag(&json, "differentWork", writer.different_work);
    json_put_flag(&json, "phasesCut", tally->phases_cut);
    json_put_flag(&json, "namesCut", writer.labels.cut || writer.details.cut);
    put_strings(&json, "labels", &writer.labels);
    put_strings(&json, "details", &writer.details);
    json_close(&json, '}');
    buf_add(out, buf_text(&json));
    buf_release(&json);
}
