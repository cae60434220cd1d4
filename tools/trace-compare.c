#include "align/stage.h"
#include "classify/stage.h"
#include "diff/stage.h"
#include "record/writer.h"
#include "report/stage.h"
#include "trace/extract.h"

static struct extract_options extract;
static struct classify_options classify;
static struct align_options align = ALIGN_OPTIONS_DEFAULT;
static struct strings by;
static struct report_options report;

static const struct option_spec options[] = {
    REPORT_OPTIONS(report, REPORT_FORMATS "|ndjson"),
    OPTION_BY(&by),
    ALIGN_OPTIONS(align),
    OPTION_RULES(classify),
    EXTRACT_OPTIONS(extract),
    {0},
};

static const struct program program = {"trace-compare", "A B", "Say why run A is slower or faster than run B.",
                                       "trace-compare mi300x.json.gz h100.json.gz", options};

int main(int argc, char **argv)
{
    struct strings files = options_parse(&program, argc, argv);
    if (files.count != SIDES)
        options_refuse("it needs two traces, the run under study and the reference, but got %zu", files.count);

    struct pipeline pipeline = {0};
    classify_stage_add(&pipeline, &classify);
    align_stage_add(&pipeline, &align);
    diff_stage_add(&pipeline, by);
    if (report.format && strcmp(report.format, "ndjson") == 0)
        writer_stage_add(&pipeline, (struct writer_options){.path = report.path});
    else
        report_stage_add(&pipeline, &report);
    extract_run(&pipeline, files, &extract);
    return pipeline_end(&pipeline);
}
