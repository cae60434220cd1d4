/* For the tools that read pairs: notices what the input held, to refuse one that was never aligned. */
#ifndef KERNPIPE_RECORD_EXPECT_H
#define KERNPIPE_RECORD_EXPECT_H

#include "record/pipeline.h"

/* All zeros has seen nothing. */
struct pair_input {
    size_t pairs, compared, kernels;
    size_t summaries;
    int64_t summary_compared; /* what layer-align said that it wrote */
    bool one_layer;
};

/* Takes every record. True for a pair that is not excluded. */
bool pair_input_take(struct pair_input *input, const struct record *record);

/* False, with the pipeline failed or its answer no, if there is nothing to work on. */
bool pair_input_check(const struct pair_input *input, struct pipeline *pipeline);

/* False if the pairs are known to be only a part of each step, so that they don't show how long a step is. */
bool pair_input_is_whole(const struct pair_input *input);

#endif
