/* The stages that view_stage_add() chooses among. Each gets options whose format is set. */
#ifndef KERNPIPE_VIEW_STAGES_H
#define KERNPIPE_VIEW_STAGES_H

#include "view/view.h"

/* Text, Markdown, CSV and HTML. */
void report_stage_add(struct pipeline *pipeline, const struct view_options *options);
/* Stacks for flame graphs. */
void folded_stage_add(struct pipeline *pipeline, const struct view_options *options);
/* A timeline in Chrome's trace format. */
void perfetto_stage_add(struct pipeline *pipeline, const struct view_options *options);

/* For a format with no place for warnings: prints one on standard error, unless it is only information. */
void view_tell_warning(struct text line);

/* What stands for a kernel whose name and time don't belong together. */
#define SCRAMBLED_TITLE "(scrambled graph)"

#endif
