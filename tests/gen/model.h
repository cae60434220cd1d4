/* The models as tables: which kernels each vendor runs for each piece of work, and what is true of them. */
#ifndef KERNPIPE_GEN_MODEL_H
#define KERNPIPE_GEN_MODEL_H

#include "scenario.h"

/* A row runs only when all of its conditions hold. */
enum condition {
    IF_DECODE = 1 << 0,
    IF_PROMPT = 1 << 1, /* prefill or mixed */
    IF_RANKS = 1 << 2,
    IF_FUSED_NORM = 1 << 3,
    IF_PLAIN_NORM = 1 << 4,
    IF_FUSED_ROPE = 1 << 5,
    IF_PLAIN_ROPE = 1 << 6,
    IF_FUSED_ACT = 1 << 7,
    IF_PLAIN_ACT = 1 << 8,
};

enum work_kind { WORK_KERNEL, WORK_MEMCPY, WORK_MEMSET };

struct spelling {
    const char *name; /* NULL when the vendor runs no such kernel */
    double decode_us;
};

/* One GPU event. */
struct work {
    const char *key; /* unique in its layer, and the same for both vendors */
    const char *class_name;
    const char *role; /* NULL when the structure does not name it */
    struct spelling nvidia, amd;
    const char *op;     /* NULL when the op of the row before launches this one too */
    const char *module; /* the innermost one, if it is not the block's */
    const char *group;  /* the rows that do one job, with more kernels on one side than on the other */
    int32_t width;      /* of the input */
    int32_t out_width;  /* for a GEMM */
    unsigned conditions;
    enum work_kind kind;
    bool helper;
};

struct block {
    const char *module;
    const struct work *works; /* ends with a row without a key */
};

enum { MOST_BLOCKS = 4 };

struct layer_plan {
    const char *module;
    const struct block *blocks[MOST_BLOCKS + 1]; /* ends with NULL */
};

/* The parts of a step outside the layers, in order. */
extern const struct block input_block, embedding_block, final_norm_block, head_block, sampler_block;
/* A scheduler's kernel, which runs on a stream of its own. */
extern const struct work side_work;

const struct layer_plan *model_layer(enum model model, int32_t layer);
/* The conditions that hold in a step of this phase. */
unsigned model_conditions(const struct scenario *scenario, enum phase phase);

static inline const struct spelling *work_spelling(const struct work *work, enum vendor vendor)
{
    return vendor == VENDOR_AMD ? &work->amd : &work->nvidia;
}

#endif
