/* A scenario as the PyTorch profiler would write it. */
#ifndef KERNPIPE_GEN_KINETO_H
#define KERNPIPE_GEN_KINETO_H

#include "scenario.h"

#include <stdio.h>

/* The caller checks the file for errors. */
void kineto_write(const struct scenario *scenario, FILE *file);

#endif
