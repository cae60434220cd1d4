/* Kernel names in the styles of the libraries. They are made up: the shapes of the names matter, not the numbers. */
#ifndef KERNPIPE_GEN_NAMES_H
#define KERNPIPE_GEN_NAMES_H

#define NVJET(tile) "nvjet_tst_" tile "_64x8_2x1_v_bz_TNT"
#define NVJET_SPLIT(tile) "nvjet_tst_" tile "_64x8_2x1_v_bz_splitK_TNT"
#define TENSILE(tile)                                                                                                  \
    "Cijk_Alik_Bljk_BBS_BH_Bias_HAS_SAV_UserArgs_MT" tile                                                              \
    "_MI16x16x1_SN_LDSB0_AFC1_ASEM1_CLR1_EPS0_GRVWA8_GRVWB8_GSU1_ISA942_IU1_K1_LBSPPA512_LBSPPB256_LPA16_LPB16_LRVW8_" \
    "MIAV0_MIWT2_1_NTA0_NTB0_NLCA1_NLCB1_PGR2_PLR1_SIA3_SS1_SVW2_TLDS1_VWA2_VWB1_WS64_WG32_8_1"
#define SPLIT_K_REDUCE                                                                    \
    "void cublasLt::splitKreduce_kernel<32, 16, int, float, __nv_bfloat16, float, true, " \
    "false>(cublasLt::cublasSplitKParams<float>, float const*, __nv_bfloat16*, float const*, void*, long)"

#define ATEN_VECTORIZED(width, functor)                                                                             \
    "void at::native::vectorized_elementwise_kernel<" width ", " functor ", std::array<char*, 3ul> >(int, " functor \
    ", std::array<char*, 3ul>)"
#define ATEN_STRIDED(width, functor)                                                                  \
    "void at::native::elementwise_kernel<128, " width ", at::native::gpu_kernel_impl_nocast<" functor \
    " >(at::TensorIteratorBase&, " functor                                                            \
    " const&)::{lambda(int)#1}>(int, at::native::gpu_kernel_impl_nocast<" functor                     \
    " >(at::TensorIteratorBase&, " functor " const&)::{lambda(int)#1})"
#define ATEN_LAMBDA(function) \
    "at::native::" function "(at::TensorIteratorBase&)::{lambda()#2}::operator()() const::{lambda(c10::BFloat16)#1}"
#define ATEN_COPY(width) ATEN_STRIDED(width, ATEN_LAMBDA("direct_copy_kernel_cuda"))
#define ATEN_SILU(width) ATEN_VECTORIZED(width, ATEN_LAMBDA("(anonymous namespace)::silu_kernel"))
#define ATEN_MUL(width)                                                                              \
    ATEN_VECTORIZED(width, "at::native::BinaryFunctor<c10::BFloat16, c10::BFloat16, c10::BFloat16, " \
                           "at::native::binary_internal::MulFunctor<float> >")
#define ATEN_ADD(width) ATEN_VECTORIZED(width, "at::native::CUDAFunctor_add<long>")
#define ATEN_FILL(width) ATEN_VECTORIZED(width, "at::native::FillFunctor<int>")
#define ATEN_ARGMAX                                                                                                   \
    "void at::native::reduce_kernel<256, 2, at::native::ReduceOp<float, at::native::ArgMaxOps<float>, unsigned int, " \
    "long, 4> >(at::native::ReduceOp<float, at::native::ArgMaxOps<float>, unsigned int, long, 4>)"
#define ATEN_INDEX_SELECT                                                                                        \
    "void at::native::(anonymous namespace)::indexSelectLargeIndex<c10::BFloat16, int, unsigned int, 2, 2, -2, " \
    "true>(at::cuda::detail::TensorInfo<c10::BFloat16, unsigned int>, at::cuda::detail::TensorInfo<int const, "  \
    "unsigned int>, int, long)"

#define FLASHINFER_ADD_NORM                                                                                            \
    "void flashinfer::norm::FusedAddRMSNormKernel<8u, __nv_bfloat16>(__nv_bfloat16*, __nv_bfloat16*, __nv_bfloat16*, " \
    "unsigned int, float)"
#define FLASHINFER_NORM                                                                                        \
    "void flashinfer::norm::RMSNormKernel<8u, __nv_bfloat16>(__nv_bfloat16*, __nv_bfloat16*, __nv_bfloat16*, " \
    "unsigned int, float)"
#define FLASHINFER_ACT                                                                          \
    "void flashinfer::activation::act_and_mul_kernel<__nv_bfloat16, &(float silu<float>(float " \
    "const&))>(__nv_bfloat16*, __nv_bfloat16 const*, int)"
#define FLASHINFER_DECODE                                                                                          \
    "void flashinfer::BatchDecodeWithPagedKVCacheKernel<(flashinfer::PosEncodingMode)0, 2u, 1u, 8u, 16u, 4u, 2u, " \
    "flashinfer::DefaultAttention<false, false, false, false>, Params>(Params)"
#define FLASH_PREFILL                                                                                                 \
    "void "                                                                                                           \
    "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<flash::CollectiveMainloopFwdSm90<2, " \
    "cute::tuple<cute::C<1>, cute::C<1>, cute::C<1> >, cute::tuple<cute::C<128>, cute::C<128>, cute::C<128> >, 128, " \
    "cutlass::bfloat16_t, float, cutlass::arch::Sm90, true>, flash::SingleTileScheduler<true, false, true, 128> > > " \
    ">(flash::FlashAttnFwdSm90::Params)"
#define FUSED_QK_NORM(type) "void sglang::fused_qknorm_kernel<128, " type ">(sglang::QKNormParams)"
#define FUSED_ROPE_CACHE "_fused_rope_and_cache_kernel"
#define VLLM_ROPE                                                                                           \
    "void vllm::rotary_embedding_kernel<c10::BFloat16, true>(long const*, c10::BFloat16*, c10::BFloat16*, " \
    "c10::BFloat16 const*, int, long, long, int, int, int)"
#define VLLM_CACHE(type)                                                                               \
    "void vllm::reshape_and_cache_flash_kernel<" type ", " type ", (vllm::Fp8KVCacheDataType)0>(" type \
    " const*, " type " const*, " type "*, " type "*, long const*, int)"

/* DF16b is bfloat16, which older demanglers refuse. */
#define AITER_ADD_NORM "_ZN5aiter24fused_add_rmsnorm_kernelIDF16bLi256ELi8EEEvPT_S2_PKS1_fii"
#define AITER_NORM "_ZN5aiter14rmsnorm_kernelIDF16bLi64ELi8EEEvPT_PKS1_S4_fii"
#define AITER_ACT "_ZN5aiter18act_and_mul_kernelIDF16bTnPFfRKT_EXadL_ZNS_11silu_kernelIDF16bEEfS3_EELi8EEEvPS1_PS2_i"
#define ROCM_DECODE                                                                                                 \
    "void paged_attention_ll4mi_QKV_mfma4_kernel<__hip_bfloat16, __hip_bfloat16, (vllm::Fp8KVCacheDataType)0, 16, " \
    "128, 256, false, 4>(__hip_bfloat16 const*, __hip_bfloat16 const*, int, float, int const*, float*)"
#define ROCM_DECODE_REDUCE                                                                                             \
    "void paged_attention_ll4mi_reduce_kernel<__hip_bfloat16, 128, 128, 256, 1>(__hip_bfloat16*, float const*, float " \
    "const*, int const*, int)"
#define CK_PREFILL                                                                                                    \
    "void ck_tile::kentry<256, 2, "                                                                                   \
    "ck_tile::FmhaFwdKernel<ck_tile::BlockFmhaPipelineQRKSVSAsync<ck_tile::BlockFmhaPipelineProblem<unsigned short, " \
    "float, ck_tile::TileFmhaShape<ck_tile::sequence<128, 128, 32, 128, 32, 128>, true>, true> > > "                  \
    ">(ck_tile::FmhaFwdKernel::FmhaFwdGroupModeKargs)"

#define TRTLLM_ROUTING                                                                                               \
    "void moe::dev::routing::routingIndicesClusterKernel<moe::dev::routing::KernelParams<float, __nv_bfloat16, 64, " \
    "true> >(moe::dev::routing::KernelParams<float, __nv_bfloat16, 64, true>)"
#define TRTLLM_EXPERTS(epilogue)                                                                          \
    "bmm_Bfloat16_Bfloat16Bfloat16_Fp32_t128x16x64_s4_et128x16_m128x16x16_cga1x1x1_16dp256b_TN_transOut_" \
    "schedP_" epilogue "dynBatch_sm100f"
#define TRTLLM_FINALIZE                                                                                               \
    "void moe::dev::finalize::finalizeKernel<moe::dev::finalize::KernelParams<cutlass::bfloat16_t, float, 2, false> " \
    ">(moe::dev::finalize::KernelParams<cutlass::bfloat16_t, float, 2, false>)"
#define AITER_TOPK \
    "void aiter::moe::topkGatingSoftmax<float, 4, 64, 4, 16>(float const*, bool const*, float*, int, int*, int*, int)"
#define CK_MOE_SORT                                                                                               \
    "void ck_tile::kentry<1, ck_tile::MoeSortingKernel<ck_tile::MoeSortingProblemEx<int, float, 1, true, false, " \
    "true, 0> > >(ck_tile::MoeSortingKernel::Kargs)"
#define CK_EXPERTS(tile)                                                                      \
    "void ck::kernel_moe_gemm<ck::GridwiseMoeGemm<ck::tensor_layout::gemm::RowMajor, "        \
    "ck::tensor_layout::gemm::ColumnMajor, unsigned short, unsigned short, float, 256, " tile \
    ", ck::Sequence<8, 32, 1>, (ck::BlockGemmPipelineVersion)0>, true>(ck::GridwiseMoeGemm::Argument)"
#define VLLM_MOE_SUM "void vllm::moe::moe_sum_kernel<c10::BFloat16, 4>(c10::BFloat16*, c10::BFloat16 const*, int)"

#define NCCL_ALL_REDUCE "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
#define RCCL_ALL_REDUCE "ncclDevKernel_Generic_2(ncclDevKernelArgsStorage<4096ul>)"

#endif
