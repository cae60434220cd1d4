#include "model.h"

#include "names.h"

enum { HIDDEN = 4096, QKV = 6144, MLP = 14336, EXPERTS = 64, STATE = 8192, VOCABULARY = 128256 };

/* A hybrid model has full attention in the last of every so many layers. */
enum { HYBRID_PERIOD = 4 };

#define NORM(key)                                                                                                 \
    {                                                                                                             \
        key, "norm", key, {FLASHINFER_ADD_NORM, 3.1}, {AITER_ADD_NORM, 4.4}, "_C::fused_add_rms_norm", "RMSNorm", \
            .width = HIDDEN                                                                                       \
    }
#define ALL_REDUCE(key)                                                                                             \
    {                                                                                                               \
        key, "comm", NULL, {NCCL_ALL_REDUCE, 14}, {RCCL_ALL_REDUCE, 21}, "c10d::allreduce_", .width = HIDDEN,       \
                                                                                             .conditions = IF_RANKS \
    }

static const struct work input_norm[] = {NORM("input_norm"), {0}};
static const struct work mlp_norm[] = {NORM("mlp_norm"), {0}};
static const struct work final_norm[] = {NORM("final_norm"), {0}};

static const struct work attention[] = {
    {"qkv_proj",
     "gemm",
     "qkv_proj",
     {NVJET("96x16"), 19},
     {TENSILE("64x16x128"), 24},
     "aten::mm",
     "QKVParallelLinear",
     .width = HIDDEN,
     .out_width = QKV},
    {"qk_norm",
     "norm",
     "qk_norm",
     {FUSED_QK_NORM("__nv_bfloat16"), 2.7},
     {FUSED_QK_NORM("__hip_bfloat16"), 4.3},
     "sgl_kernel::fused_qknorm",
     .group = "qk_norm",
     .width = QKV,
     .conditions = IF_FUSED_NORM},
    {"q_copy",
     "copy",
     NULL,
     {ATEN_COPY("4"), 2.2},
     {ATEN_COPY("8"), 4.6},
     "aten::copy_",
     .group = "qk_norm",
     .width = HIDDEN,
     .conditions = IF_PLAIN_NORM},
    {"q_norm",
     "norm",
     "qk_norm",
     {FLASHINFER_NORM, 2.4},
     {AITER_NORM, 4.2},
     "_C::rms_norm",
     "RMSNorm",
     "qk_norm",
     .width = HIDDEN,
     .conditions = IF_PLAIN_NORM},
    {"k_copy",
     "copy",
     NULL,
     {ATEN_COPY("4"), 2.0},
     {ATEN_COPY("8"), 4.3},
     "aten::copy_",
     .group = "qk_norm",
     .width = 1024,
     .conditions = IF_PLAIN_NORM},
    {"k_norm",
     "norm",
     "qk_norm",
     {FLASHINFER_NORM, 2.1},
     {AITER_NORM, 4.0},
     "_C::rms_norm",
     "RMSNorm",
     "qk_norm",
     .width = 1024,
     .conditions = IF_PLAIN_NORM},
    {"rope_cache",
     "rope",
     "rope",
     {FUSED_ROPE_CACHE, 2.9},
     {FUSED_ROPE_CACHE, 4.5},
     "sglang::rope_and_cache",
     "RotaryEmbedding",
     "rope_cache",
     .width = QKV,
     .conditions = IF_FUSED_ROPE},
    {"rope",
     "rope",
     "rope",
     {VLLM_ROPE, 2.6},
     {VLLM_ROPE, 4.1},
     "_C::rotary_embedding",
     "RotaryEmbedding",
     "rope_cache",
     .width = QKV,
     .conditions = IF_PLAIN_ROPE},
    {"kv_cache",
     "kv_cache",
     "kv_cache",
     {VLLM_CACHE("__nv_bfloat16"), 2.3},
     {VLLM_CACHE("__hip_bfloat16"), 3.9},
     "_C_cache_ops::reshape_and_cache_flash",
     .group = "rope_cache",
     .width = 1024,
     .conditions = IF_PLAIN_ROPE},
    {"attention",
     "attention",
     "attention",
     {FLASH_PREFILL, 12},
     {CK_PREFILL, 19},
     "vllm::unified_attention",
     "Attention",
     .width = HIDDEN,
     .conditions = IF_PROMPT},
    {"attention",
     "attention",
     "attention",
     {FLASHINFER_DECODE, 15},
     {ROCM_DECODE, 27},
     "vllm::unified_attention",
     "Attention",
     "attention",
     .width = HIDDEN,
     .conditions = IF_DECODE},
    {"attention_reduce", "attention", "attention", .amd = {ROCM_DECODE_REDUCE, 4.4}, .group = "attention",
     .conditions = IF_DECODE, .helper = true},
    {"o_proj",
     "gemm",
     "o_proj",
     {NVJET_SPLIT("64x16"), 12},
     {TENSILE("32x16x256"), 17},
     "aten::mm",
     "RowParallelLinear",
     "o_proj",
     .width = HIDDEN,
     .out_width = HIDDEN},
    {"o_proj_reduce", "gemm", "o_proj", .nvidia = {SPLIT_K_REDUCE, 2.5}, .group = "o_proj", .helper = true},
    ALL_REDUCE("mixer_all_reduce"),
    {0},
};

static const struct work mlp[] = {
    {"mlp_up",
     "gemm",
     "mlp_up",
     {NVJET("256x16"), 79},
     {TENSILE("128x16x128"), 68},
     "aten::mm",
     "MergedColumnParallelLinear",
     .width = HIDDEN,
     .out_width = 2 * MLP},
    {"act_and_mul",
     "activation",
     "mlp_act",
     {FLASHINFER_ACT, 3.6},
     {AITER_ACT, 4.9},
     "_C::silu_and_mul",
     "SiluAndMul",
     "mlp_act",
     .width = 2 * MLP,
     .conditions = IF_FUSED_ACT},
    {"act",
     "activation",
     "mlp_act",
     {ATEN_SILU("4"), 3.0},
     {ATEN_SILU("8"), 4.4},
     "aten::silu",
     .group = "mlp_act",
     .width = MLP,
     .conditions = IF_PLAIN_ACT},
    {"gate",
     "elementwise",
     NULL,
     {ATEN_MUL("4"), 2.8},
     {ATEN_MUL("8"), 4.2},
     "aten::mul",
     .group = "mlp_act",
     .width = MLP,
     .conditions = IF_PLAIN_ACT},
    {"mlp_down",
     "gemm",
     "mlp_down",
     {NVJET("128x16"), 42},
     {TENSILE("32x16x512"), 47},
     "aten::mm",
     "RowParallelLinear",
     .width = MLP,
     .out_width = HIDDEN},
    ALL_REDUCE("mlp_all_reduce"),
    {0},
};

static const struct work experts[] = {
    {"router",
     "gemm",
     "router",
     {NVJET("8x16"), 4.1},
     {TENSILE("16x16x256"), 8.2},
     "aten::mm",
     "ReplicatedLinear",
     .width = HIDDEN,
     .out_width = EXPERTS},
    {"top_k",
     "moe_routing",
     "moe_routing",
     {TRTLLM_ROUTING, 5.2},
     {AITER_TOPK, 4.4},
     "_moe_C::topk_softmax",
     "TopK",
     "moe_routing",
     .width = EXPERTS},
    {"moe_sort", "moe_routing", "moe_routing", .amd = {CK_MOE_SORT, 8.1}, .group = "moe_routing"},
    {"moe_up",
     "moe_gemm",
     "moe_up",
     {TRTLLM_EXPERTS("swiGlu_"), 61},
     {CK_EXPERTS("32, 64, 128"), 124},
     "vllm::fused_experts",
     "FusedMoE",
     .width = HIDDEN},
    {"moe_down", "moe_gemm", "moe_down", .nvidia = {TRTLLM_EXPERTS(""), 33}, .amd = {CK_EXPERTS("32, 128, 64"), 63}},
    {"moe_combine", "moe_combine", "moe_combine", .nvidia = {TRTLLM_FINALIZE, 4.8}, .amd = {VLLM_MOE_SUM, 4.5}},
    ALL_REDUCE("mlp_all_reduce"),
    {0},
};

/* Triton kernels have one name on both vendors. */
#define TRITON(name, nvidia_us, amd_us) \
    {name, nvidia_us},                  \
    {                                   \
        name, amd_us                    \
    }

#define STATE_SPACE(update, scan)                                                                                 \
    {"in_proj",                                                                                                   \
     "gemm",                                                                                                      \
     "in_proj",                                                                                                   \
     {NVJET("192x16"), 48},                                                                                       \
     {TENSILE("96x16x128"), 53},                                                                                  \
     "aten::mm",                                                                                                  \
     "MergedColumnParallelLinear",                                                                                \
     .width = HIDDEN,                                                                                             \
     .out_width = 2 * STATE},                                                                                     \
        {"conv",                                                                                                  \
         "ssm",                                                                                                   \
         "ssm",                                                                                                   \
         TRITON("_causal_conv1d_update_kernel", 3.4, 5.6),                                                        \
         "vllm::mamba_mixer",                                                                                     \
         .width = STATE,                                                                                          \
         .conditions = IF_DECODE},                                                                                \
        {"conv",                                                                                                  \
         "ssm",                                                                                                   \
         "ssm",                                                                                                   \
         TRITON("_causal_conv1d_fwd_kernel", 3.4, 5.6),                                                           \
         "vllm::mamba_mixer",                                                                                     \
         .width = STATE,                                                                                          \
         .conditions = IF_PROMPT},                                                                                \
        {"ssm", "ssm", "ssm", TRITON(update, 22, 41), .conditions = IF_DECODE},                                   \
        {"ssm", "ssm", "ssm", TRITON(scan, 18, 30), .conditions = IF_PROMPT},                                     \
        {"gated_norm",           "norm",         NULL,          TRITON("_layer_norm_fwd_1pass_kernel", 2.9, 4.6), \
         "vllm::rms_norm_gated", "RMSNormGated", .width = STATE},                                                 \
        {"out_proj",                                                                                              \
         "gemm",                                                                                                  \
         "out_proj",                                                                                              \
         {NVJET("112x16"), 25},                                                                                   \
         {TENSILE("48x16x256"), 29},                                                                              \
         "aten::mm",                                                                                              \
         "RowParallelLinear",                                                                                     \
         .width = STATE,                                                                                          \
         .out_width = HIDDEN},                                                                                    \
        ALL_REDUCE("mixer_all_reduce")

static const struct work mamba[] = {STATE_SPACE("_selective_scan_update_kernel", "_chunk_scan_fwd_kernel"), {0}};
static const struct work delta_net[] = {
    STATE_SPACE("fused_recurrent_gated_delta_rule_fwd_kernel", "chunk_fwd_kernel_o"), {0}};

static const struct work input[] = {
    {"tokens_in",
     "copy",
     NULL,
     {"Memcpy HtoD (Pinned -> Device)", 1.6},
     {"Memcpy HtoD (Host -> Device)", 3.8},
     "aten::copy_",
     .width = 1,
     .kind = WORK_MEMCPY},
    {"positions", "elementwise", NULL, {ATEN_ADD("2"), 1.7}, {ATEN_ADD("4"), 2.9}, "aten::add", .width = 1},
    {0},
};

static const struct work embedding[] = {
    {"embedding",
     "index",
     "embedding",
     {ATEN_INDEX_SELECT, 6.5},
     {ATEN_INDEX_SELECT, 7.2},
     "aten::index_select",
     "VocabParallelEmbedding",
     .width = HIDDEN},
    {0},
};

static const struct work head[] = {
    {"lm_head",
     "gemm",
     "lm_head",
     {NVJET("320x16"), 340},
     {TENSILE("256x16x64"), 310},
     "aten::mm",
     "LogitsProcessor",
     .width = HIDDEN,
     .out_width = VOCABULARY},
    {0},
};

static const struct work sampler[] = {
    {"argmax_clear",
     "copy",
     NULL,
     {"Memset (Device)", 0.8},
     {"Memset (Device)", 2.6},
     "aten::argmax",
     .width = VOCABULARY,
     .kind = WORK_MEMSET},
    {"argmax", "sampling", NULL, .nvidia = {ATEN_ARGMAX, 11}, .amd = {ATEN_ARGMAX, 29}},
    {"tokens_out",
     "copy",
     NULL,
     {"Memcpy DtoH (Device -> Pinned)", 2.2},
     {"Memcpy DtoH (Device -> Host)", 4.1},
     "aten::copy_",
     .width = 1,
     .kind = WORK_MEMCPY},
    {0},
};

const struct work side_work = {
    "side", "elementwise", NULL, {ATEN_FILL("4"), 1.4}, {ATEN_FILL("8"), 2.7}, .op = "aten::fill_", .width = 1};

const struct block input_block = {NULL, input};
const struct block embedding_block = {NULL, embedding};
const struct block final_norm_block = {NULL, final_norm};
const struct block head_block = {NULL, head};
const struct block sampler_block = {"Sampler", sampler};

static const struct block input_norm_block = {NULL, input_norm};
static const struct block mlp_norm_block = {NULL, mlp_norm};
static const struct block attention_block = {"SyntheticAttention", attention};
static const struct block mlp_block = {"SyntheticMLP", mlp};
static const struct block experts_block = {"SyntheticSparseMoeBlock", experts};
static const struct block mamba_block = {"MambaMixer", mamba};
static const struct block delta_net_block = {"GatedDeltaNet", delta_net};

const struct layer_plan *model_layer(enum model model, int32_t layer)
{
    static const struct layer_plan plans[] = {
        [MODEL_DENSE] = {"SyntheticDecoderLayer", {&input_norm_block, &attention_block, &mlp_norm_block, &mlp_block}},
        [MODEL_MOE] = {"SyntheticMoeDecoderLayer",
                       {&input_norm_block, &attention_block, &mlp_norm_block, &experts_block}},
        [MODEL_SSM] = {"MambaDecoderLayer", {&input_norm_block, &mamba_block}},
        [MODEL_HYBRID] = {"SyntheticDecoderLayer", {&input_norm_block, &delta_net_block, &mlp_norm_block, &mlp_block}},
    };
    bool full_attention = model == MODEL_HYBRID && layer % HYBRID_PERIOD == HYBRID_PERIOD - 1;
    return &plans[full_attention ? MODEL_DENSE : model];
}

/* By default each vendor has one fusion that the other lacks, so that a pair has them in both directions. */
static unsigned fusions(const struct scenario *scenario)
{
    if (scenario->fusion == FUSION_ALL)
        return IF_FUSED_NORM | IF_FUSED_ROPE | IF_FUSED_ACT;
    if (scenario->fusion == FUSION_NONE)
        return IF_PLAIN_NORM | IF_PLAIN_ROPE | IF_PLAIN_ACT;
    if (scenario->vendor == VENDOR_AMD)
        return IF_PLAIN_NORM | IF_FUSED_ROPE | IF_FUSED_ACT;
    return IF_FUSED_NORM | IF_PLAIN_ROPE | IF_FUSED_ACT;
}

unsigned model_conditions(const struct scenario *scenario, enum phase phase)
{
    unsigned conditions = fusions(scenario);
    conditions |= phase == PHASE_DECODE ? IF_DECODE : IF_PROMPT;
    if (scenario->ranks > 1)
        conditions |= IF_RANKS;
    return conditions;
}
