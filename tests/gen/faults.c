#include "faults.h"

#define SUSPECT_DURATION (INT64_C(3600) * 1000 * 1000 * 1000)

static bool is_late_in_graph(const struct scenario *scenario, const struct event *event)
{
    return event->type == EVENT_GPU && event->graph && event->layer >= scenario->layers / 2;
}

static void lose_kernels(const struct scenario *scenario, struct step *step)
{
    size_t kept = 0;
    for (size_t i = 0; i < step->events.count; i++)
        if (!is_late_in_graph(scenario, &step->events.items[i]))
            step->events.items[kept++] = step->events.items[i];
    step->events.count = kept;
}

static void stretch_one_kernel(const struct scenario *scenario, struct step *step)
{
    for (size_t i = 0; i < step->events.count; i++) {
        struct event *event = &step->events.items[i];
        if (event->type == EVENT_GPU && event->layer == scenario->layers / 2) {
            event->end = event->start + SUSPECT_DURATION;
            return;
        }
    }
}

static void swap_timings(struct event *x, struct event *y)
{
    struct event old = *x;
    x->start = y->start;
    x->end = y->end;
    y->start = old.start;
    y->end = old.end;
}

/* Names keep their order in the file and take the timings of others nearby. */
static void scramble(const struct scenario *scenario, struct step *step)
{
    for (size_t i = 0; i < step->events.count; i++) {
        size_t other = i + 1 + (size_t)(i * 2654435761U >> 7) % 5;
        if (other < step->events.count && is_late_in_graph(scenario, &step->events.items[i]) &&
            is_late_in_graph(scenario, &step->events.items[other]))
            swap_timings(&step->events.items[i], &step->events.items[other]);
    }
}

void fault_apply(const struct scenario *scenario, struct step *step)
{
    if (fault_strikes(scenario, FAULT_LOST, step->index))
        lose_kernels(scenario, step);
    else if (fault_strikes(scenario, FAULT_SUSPECT, step->index))
        stretch_one_kernel(scenario, step);
    else if (fault_strikes(scenario, FAULT_SCRAMBLED, step->index))
        scramble(scenario, step);
}
