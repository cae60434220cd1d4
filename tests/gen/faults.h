/* What profilers get wrong about a run that was itself sound. */
#ifndef KERNPIPE_GEN_FAULTS_H
#define KERNPIPE_GEN_FAULTS_H

#include "timeline.h"

static inline bool fault_strikes(const struct scenario *scenario, enum fault fault, int32_t step)
{
    return scenario->fault == fault && step == scenario->steps / 2;
}

/* Damages the step's record if the scenario's fault strikes it. The `own` times stay what really happened. */
void fault_apply(const struct scenario *scenario, struct step *step);

#endif
