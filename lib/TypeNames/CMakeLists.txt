npu_add_library(TypeNames
  TypeNames.cpp

  LINK Npu::MlirHeaders
)

if(NPU_MLIR_IS_FROM_CLANG)
  # This is FallbackTypeIDResolver::registerImplicitTypeID.
  set(symbol _ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
  target_compile_definitions(NpuTypeNames PRIVATE NPU_WRAPPED_SYMBOL="${symbol}")
  target_link_options(NpuTypeNames INTERFACE "LINKER:--wrap=${symbol},--undefined=__wrap_${symbol}")
endif()
