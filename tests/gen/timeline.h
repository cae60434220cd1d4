/* Plays a scenario on a simulated host thread and GPU, a step at a time, so memory does not grow with the steps. */
#ifndef KERNPIPE_GEN_TIMELINE_H
#define KERNPIPE_GEN_TIMELINE_H

#include "model.h"

enum event_type {
    EVENT_PROFILER_STEP,
    EVENT_ENGINE_STEP,
    EVENT_OP,
    EVENT_MODULE,
    EVENT_FRAME,
    EVENT_RUNTIME,
    EVENT_GPU
};

/* Times are nanoseconds from the start of the recording. */
struct event {
    enum event_type type;
    const char *name;
    const struct work *work; /* of an op or a GPU event */
    int64_t start, end;
    int64_t own;
    int64_t id;     /* a GPU event's place in the trace, an op's external id or a frame's Python id */
    int64_t parent; /* the op of a launch or a GPU event, or the frame around a frame; 0 for none */
    int64_t correlation;
    int32_t instance; /* of a module's class */
    int32_t layer;    /* or NO_INDEX */
    bool side, graph;
};

/* Host events are in order of start, and so are GPU events, also from step to step. */
struct step {
    int32_t index; /* NO_INDEX for work launched before the recording */
    struct batch batch;
    VEC(struct event) events;
};

/* The step is valid during the call only. */
typedef void step_visitor(const struct scenario *scenario, const struct step *step, void *context);

/* The same scenario gives the same events every time. */
void timeline_play(const struct scenario *scenario, step_visitor *visit, void *context);

#endif
