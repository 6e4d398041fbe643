//===- Passes.td - The passes into and out of npu -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_CONVERSION_PASSES_TD
#define NPU_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def SinkDequantizePass : Pass<"npu-sink-dequantize", "::mlir::func::FuncOp"> {
  let summary = "Runs a float convolution of dequantised tensors on their integers";
  let description = [{
    Where both factors of an f32 convolution or matrix product are 8- or 16-bit
    integers, less a zero point and times a scale, it sums the products of the
    integers, and scales each sum. Padding, reshapes, transposes and reversals
    may lie in between. Each factor needs one zero point, and scales that do not
    vary within a sum. The sums have 64 bits if 32 could overflow.
  }];
  let dependentDialects = ["::npu::NPUDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def FoldBatchNormPass : Pass<"npu-fold-batch-norm", "::mlir::func::FuncOp"> {
  let summary = "Folds a scale and a shift of each channel into weights and bias";
  let description = [{
    Follows the result of an f32 convolution or matrix product with constant
    weights through additions, subtractions, multiplications and divisions by a
    constant for each channel, in any form. Nothing is folded if a weight or a
    bias would not be finite, so NaN and infinity arise as they did, or if a large
    constant is added and taken off again in order to round.
  }];
  let dependentDialects = ["::npu::NPUDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def ConvertLinalgToNPUPass : Pass<"convert-linalg-to-npu", "::mlir::func::FuncOp"> {
  let summary = "Turns ops on tensors into layers on buffers";
  let description = [{
    Recognises convolutions, pools and matrix products by their indexing maps
    and their bodies, whatever their names, and absorbs their padding, bias and
    zero points. Elementwise ops and reductions become vector commands, in the
    same layer where they follow one of those. A transposed convolution becomes
    one convolution for each phase of its output, and multiplies no inserted zeros.

    Slices, reshapes, broadcasts and transposes become views, and the parts of a
    concatenation or a padded tensor are computed in their places. Constants are
    rearranged at compile time, and small ones go through elementwise ops then
    too. An op whose tables exceed a quarter of SRAM is split, if its position
    selects the rows that it reads. Any other op becomes an `npu.host`, with a
    remark that says why.
  }];
  let options = [
    Option<"hostFallback", "host-fallback", "bool", "true", "If false, an op that needs the host is an error">
  ];
  let dependentDialects = ["::npu::NPUDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def ConvertNPUToRuntimePass : Pass<"convert-npu-to-runtime", "::mlir::ModuleOp"> {
  let summary = "Turns a flat program into a table and a call of the runtime";
  let description = [{
    The commands become one constant table, and the constants one block of bytes.
    Each vector body becomes a vectorised kernel, and each host op a function of
    upstream ops. The program `@main` becomes an LLVM function `@main.run` that
    takes a driver, the scratch area, the arguments and the results, and returns
    an `npu_status`.

    The table first has a dry run on the simulator, so a race, a chain that is too
    long or any other break of the machine's rules is an error here.
  }];
  let options = [
    Option<"dryRun", "dry-run", "bool", "true",
           "Check the table; turn this off only if the simulator is sure to run it next">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
                           "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def EmitWrappersPass : Pass<"npu-emit-wrappers", "::mlir::ModuleOp"> {
  let summary = "Gives each converted program a function of its own name and type";
  let description = [{
    The wrapper takes and returns tensors, as the source did, so that
    bufferization gives it MLIR's ordinary memref convention. It allocates the
    results, and gets a driver and scratch memory from `npu_acquire`. No
    attribute of the dialect is left, so stock tools can read the module.
  }];
  let dependentDialects = ["::npu::NPUDialect", "::mlir::bufferization::BufferizationDialect",
                           "::mlir::func::FuncDialect"];
}

def ClampIndicesPass : Pass<"npu-clamp-indices"> {
  let summary = "Keeps each access to a tensor within it";
  let description = [{
    An index or an offset outside a tensor, negative ones included, becomes the
    last that fits. It is frozen first, so the clamp also holds for poison.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def GuardOpsPass : Pass<"npu-guard-ops"> {
  let summary = "Defines the results that MLIR leaves undefined";
  let description = [{
    An integer division by zero, or one that overflows, divides by 1 instead. A
    shift by the width or more shifts out every bit. A conversion of a float to
    an integer saturates, and gives 0 for NaN; one to fewer than 32 bits goes
    through i32, and then wraps around. Poison is 0, and the flags that promise
    exactness, no overflow or fast math are dropped. Kernels and host ops thus
    agree on every processor, and no data can crash them.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def ExpandMathPass : Pass<"npu-expand-math"> {
  let summary = "Replaces transcendentals with polynomials";
  let description = [{
    The C library's functions differ between hosts in their last bits, and a
    polynomial does not. Functions of f64 are left to the library.
  }];
  let options = [
    Option<"useLibm", "use-libm", "bool", "false", "Expand only the ops that the C library lacks">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::vector::VectorDialect"];
}

#endif // NPU_CONVERSION_PASSES_TD
