/*
 * What the tools should find: one JSON line for each GPU event, in the order of the file.
 *
 *   id, name, kind, class, helper, own_us, step, phase, layer, role   as in a kernel record, and left out where absent
 *   op       the launching op, outside a graph
 *   graph    true in a graph replay
 *   side     true on the side stream, where the place among the layers is chance
 *   twin     equal on the two kernels of a pair of traces that do the same work
 *   fusion   equal on all kernels that do one job together; within it, several ways of pairing are right
 *
 * A scrambled graph puts its events out of time order, so the ids do not hold there.
 */
#ifndef KERNPIPE_GEN_TRUTH_H
#define KERNPIPE_GEN_TRUTH_H

#include "scenario.h"

#include <stdio.h>

/* The caller checks the file for errors. */
void truth_write(const struct scenario *scenario, FILE *file);

#endif
