#include "record/reader.h"
#include "report/stage.h"

static struct report_options report;

static const struct option_spec options[] = {REPORT_OPTIONS(report, REPORT_FORMATS), {0}};

static const struct program program = {"trace-report", "[FILE]...", "Turn records into a report for people.",
                                       "op-diff --by layer < pairs.ndjson | trace-report", options};

int main(int argc, char **argv)
{
    struct strings files = options_parse(&program, argc, argv);
    struct pipeline pipeline = {0};
    report_stage_add(&pipeline, &report);
    reader_run(&pipeline, files, RECORD_OTHER);
    return pipeline_end(&pipeline);
}
