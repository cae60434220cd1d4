/* The regression gate of trace-compare, as a stage that follows op-diff's. */
#ifndef KERNPIPE_DIFF_GATE_H
#define KERNPIPE_DIFF_GATE_H

#include "record/pipeline.h"

/* Writes a `gate` record. A gate that trips makes the exit status 1, and one that can't judge makes it 2. */
void gate_stage_add(struct pipeline *pipeline, double percent);

#endif
