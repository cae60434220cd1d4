/* The names by which PyTorch and the serving engines mark a step. */
#ifndef KERNPIPE_TRACE_MARKER_H
#define KERNPIPE_TRACE_MARKER_H

#include "trace/capture.h"

enum marker_kind { MARKER_NONE, MARKER_PROFILER, MARKER_ENGINE };

/* Stores what the name says of the batch, unless `batch` is NULL. */
enum marker_kind marker_parse(struct text name, struct batch *batch);

#endif
