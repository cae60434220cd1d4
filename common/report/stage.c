#include "report/stage.h"

#include "io/output.h"
#include "report/sections.h"

enum { MOST_ROWS = 12 };

struct report_stage {
    struct stage stage;
    struct report_options options;
    struct findings findings;
};

static void report_push(struct stage *stage, struct record *record)
{
    findings_add(&((struct report_stage *)stage)->findings, record);
}

static size_t count_lines(struct text text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text.len; i++)
        lines += text.ptr[i] == '\n';
    return lines;
}

/* Shows as many rows as fit one screen. */
static void write_text(const struct report_stage *self, struct buf *out)
{
    bool colour = !self->options.path && output_wants_colour();
    for (size_t rows = self->options.all ? SIZE_MAX : MOST_ROWS; rows > 0; rows--) {
        struct document document = {0};
        report_build(&self->findings, rows, &document);
        buf_reset(out);
        render_text(&document, colour, out);
        document_release(&document);
        if (self->options.all || count_lines(buf_text(out)) <= TEXT_LINES)
            return;
    }
}

static void report_finish(struct stage *stage)
{
    struct report_stage *self = (struct report_stage *)stage;
    struct buf out = {0};
    write_text(self, &out);
    output_write_file(self->options.path, buf_text(&out), &stage->pipeline->error);
    buf_release(&out);
}

static void report_release(struct stage *stage)
{
    findings_release(&((struct report_stage *)stage)->findings);
}

void report_stage_add(struct pipeline *pipeline, const struct report_options *options)
{
    struct report_stage *self = mem_alloc(1, sizeof *self);
    self->stage = (struct stage){report_push, report_finish, NULL, report_release, FINDINGS_FIELDS};
    self->options = *options;
    self->findings.catalog = &pipeline->catalog;
    pipeline_add(pipeline, &self->stage);
}
