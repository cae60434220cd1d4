/* The work of trace-report, as the last stage of a pipeline. */
#ifndef KERNPIPE_REPORT_STAGE_H
#define KERNPIPE_REPORT_STAGE_H

#include "record/pipeline.h"

struct report_options {
    const char *format; /* NULL is text */
    const char *path;
    const char *type; /* of the records for CSV */
    bool all;
};

#define REPORT_FORMATS "text|markdown|csv|html"

/* The options that trace-report and trace-compare share. */
#define REPORT_OPTIONS(options, formats)                                                                           \
    {"format", "FORMAT", "what to write", 'f', formats, .string = &(options).format},                              \
        {"type", "TYPE", "the records that CSV lists (default: the findings at hand)", .string = &(options).type}, \
        {"output", "FILE", "write to this file, whole or not at all", 'o', .string = &(options).path},             \
    {                                                                                                              \
        "all", NULL, "show every row and note, however long the report", 'a', .flag = &(options).all               \
    }

void report_stage_add(struct pipeline *pipeline, const struct report_options *options);

#endif
