/* Which rank of a job a trace belongs to. */
#ifndef KERNPIPE_TRACE_RANKS_H
#define KERNPIPE_TRACE_RANKS_H

#include "trace/capture.h"

/* The number in a file name such as "rank-3.json" or "job-TP-3.trace.json", or NO_INDEX. */
int32_t rank_in_name(const char *path);

/* Of a file with several ranks merged, keeps the events of one. Call it before the capture is resolved. */
void capture_keep_rank(struct capture *capture, int32_t rank);

#endif
