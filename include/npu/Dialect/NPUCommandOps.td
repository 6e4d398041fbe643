//===- NPUCommandOps.td - The commands of the four queues -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_NPUCOMMANDOPS_TD
#define NPU_DIALECT_NPUCOMMANDOPS_TD

// Part of NPUOps.td.

class NPU_CommandOp<string mnemonic, list<Trait> traits, dag ownArguments = (ins)>
    : NPU_Op<mnemonic, traits # [AttrSizedOperandSegments,
                                 DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = !con((ins Variadic<NPU_Buffer>:$buffers, Variadic<Index>:$indices,
                            Variadic<NPU_TokenType>:$after, IntArrayProp<I64Prop>:$amounts,
                            DefaultValuedProp<I64Prop, "-1">:$layer), ownArguments);
  let results = (outs Optional<NPU_TokenType>:$token);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "const ::npu::CommandState &":$command), [{
    Properties &properties = $_state.getOrAddProperties<Properties>();
    properties.operandSegmentSizes = command.flatten($_state.operands, properties.amounts);
    if (command.isAsync)
      $_state.addTypes(TokenType::get($_builder.getContext()));
    for (unsigned i = 0; i < hasTrait<::mlir::OpTrait::OneRegion>(); ++i)
      $_state.addRegion();
  }]>];
  let extraClassDefinition = [{
    void $cppClass::getEffects(::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &effects) {
      ::npu::detail::getCommandEffects(*this, effects);
    }
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser, ::mlir::OperationState &result) {
      Properties &properties = result.getOrAddProperties<Properties>();
      return ::npu::detail::parseCommand(parser, result, properties.operandSegmentSizes,
                                         properties.amounts, properties.layer);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) { ::npu::detail::printCommand(printer, *this); }
    ::llvm::LogicalResult $cppClass::verify() { return ::npu::detail::verifyCommand(*this); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

def NPU_CopyOp : NPU_CommandOp<"copy", [NPU_CommandOpInterface]> {
  let summary = "Copies a window between DRAM and SRAM";
  let description = [{
    The windows have the same sizes and any rank. No limit of the DMA engine
    binds the op: it becomes as many descriptors as it needs.

    ```mlir
    npu.copy %x[%h, 0, %c][30, 30, 16] to %tile
        : memref<112x30x64xf16>, memref<30x30x16xf16, #npu.sram>
    ```
  }];
  let extraClassDeclaration = [{ unsigned getNumInputs() { return 1; } }];
}

class NPU_DmaOp<string mnemonic>
    : NPU_CommandOp<mnemonic, [NPU_CommandOpInterface, NPU_DmaOpInterface]> {
  let extraClassDeclaration = [{
    unsigned getNumInputs() { return 1; }
    bool hasWindows() { return false; }
  }];
}

def NPU_Dma1DOp : NPU_DmaOp<"dma_1d"> {
  let summary = "Moves consecutive elements with one descriptor";
  let description = [{
    One buffer is in DRAM and the other in SRAM. Offsets count elements from the
    start of each, whatever its shape. Every target allows this op.

    ```mlir
    npu.dma_1d %x[%offset] to %tile[0] size [1024]
        : memref<64x1024xi8>, memref<1024xi8, #npu.sram>
    ```
  }];
}

def NPU_Dma2DOp : NPU_DmaOp<"dma_2d"> {
  let summary = "Moves a rectangle with one descriptor";
  let description = [{
    `size` is `[x, y]`: `y` rows of `x` consecutive elements. `stride` is the
    distance between rows, in elements, in the source and then the destination.
    No byte may be written twice.

    ```mlir
    npu.dma_2d %x[%offset] to %tile[0] size [32, 8] stride [1024] to [32]
        : memref<64x1024xi8>, memref<8x32xi8, #npu.sram>
    ```
  }];
}

def NPU_Dma3DOp : NPU_DmaOp<"dma_3d"> {
  let summary = "Moves a box, or several, with one descriptor";
  let description = [{
    As `npu.dma_2d`, with `size [x, y, z]` and strides for `y` and `z`.
    `repeat R by [a, b]` moves `R` boxes, `a` elements apart in the source and
    `b` in the destination.

    ```mlir
    npu.dma_3d %x[0] to %tile[0] size [8, 4, 2] stride [16, 256] to [8, 32] repeat 3 by [4096, 64]
        : memref<4x16x16x16xf32>, memref<3x2x4x8xf32, #npu.sram>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Matrix engine
//===----------------------------------------------------------------------===//

class NPU_MatrixOp<string mnemonic, code operation, dag ownArguments = (ins)>
    : NPU_CommandOp<mnemonic, [NPU_CommandOpInterface, NPU_ComputeOpInterface, NPU_MatrixOpInterface],
        !con((ins NPU_DimsAttr:$dims, OptionalAttr<DenseI64ArrayAttr>:$strides,
                  OptionalAttr<DenseI64ArrayAttr>:$dilations, OptionalAttr<TypedAttrInterface>:$pad_value,
                  DefaultValuedOptionalAttr<I32Attr, "0">:$input_zero_point,
                  DefaultValuedOptionalAttr<I32Attr, "0">:$filter_zero_point,
                  UnitAttr:$unsigned_input, UnitAttr:$unsigned_filter), ownArguments)> {
  let extraClassDeclaration = [{
    unsigned getNumInputs() { return getDims().getNumInputs(); }
    npu_matrix_operation getMatrixOperation() { return }] # operation # [{; }
  }];
}

def NPU_ConvOp : NPU_MatrixOp<"conv", "NPU_MATRIX_DOT"> {
  let summary = "Convolves in one to three dimensions";
  let description = [{
    Takes an input, a filter and optionally a start value, which is a bias
    vector or a tile like the output. The kernel's letters `t`, `r` and `s`
    slide along the axes `d`, `h` and `w` of the input. Other letters mean what
    their operands make them: one in all three is a group. The input and the
    output have their dimensions in the same order; the filter may have any.

    `stride`, `dilation` and `pad` have an entry for each axis of the input.
    `pad` counts the rows before the window; any row outside the window reads
    as `pad_value`. `input_zero_point` and `filter_zero_point` are subtracted
    from the elements, which are signed unless `unsigned_input` or
    `unsigned_filter` is set. Sums are kept in f32, i32 or i64, and rounded or
    truncated to the output's type.

    `step` serves a reduction that is split over several commands: at any step
    but 0, the command adds to the output instead of starting afresh.

    ```mlir
    npu.conv <hwc, rscf, f -> hwf> %x, %filter, %bias into %acc stride [2, 2] pad [1, 1] step %m
        : memref<8x8x16xf16, #npu.sram>, memref<3x3x16x32xf16, #npu.sram>,
          memref<32xf32, #npu.sram>, memref<4x4x32xf32, #npu.sram>
    ```
  }];
}

def NPU_DepthwiseOp : NPU_MatrixOp<"depthwise", "NPU_MATRIX_DEPTHWISE"> {
  let summary = "Convolves each channel by itself";
  let description = [{
    As `npu.conv`, with no sum over channels, and at the engine's rate for
    windows. A letter that only the filter and the output have is the channel
    multiplier.

    ```mlir
    npu.depthwise <hwc, rsc -> hwc> %x, %filter into %acc pad [1, 1]
        {input_zero_point = -128 : i32, pad_value = -128 : i8}
        : memref<8x8x32xi8, #npu.sram>, memref<3x3x32xi8, #npu.sram>, memref<8x8x32xi32, #npu.sram>
    ```
  }];
}

def NPU_PoolOp : NPU_MatrixOp<"pool",
    "npu_matrix_operation(NPU_MATRIX_POOL_SUM + int(getKind()))", (ins NPU_PoolKindAttr:$kind)> {
  let summary = "Takes the sum, maximum or minimum of each window";
  let description = [{
    As `npu.depthwise`, with the size of the `kernel` in place of a filter.
    Without a start value it starts from the identity of its operator. NaN
    propagates.

    ```mlir
    npu.pool max <chw -> chw> %x into %y kernel [2, 2] stride [2, 2]
        : memref<4x8x64xf32, #npu.sram>, memref<4x4x32xf32, #npu.sram>
    ```
  }];
}

def NPU_MatmulOp : NPU_MatrixOp<"matmul", "NPU_MATRIX_DOT"> {
  let summary = "Multiplies matrices, or batches of them";
  let description = [{
    An `npu.conv` without a kernel. The first operand is the input, in whose
    layout the output is.

    ```mlir
    npu.matmul <mk, nk -> mn> %a, %b into %c
        : memref<8x64xi8, #npu.sram>, memref<32x64xi8, #npu.sram>, memref<8x32xi32, #npu.sram>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Vector engine
//===----------------------------------------------------------------------===//

class NPU_VectorOp<string mnemonic, string accumulates>
    : NPU_CommandOp<mnemonic, [NPU_CommandOpInterface, NPU_ComputeOpInterface, NPU_VectorOpInterface,
                               IsolatedFromAbove, DeclareOpInterfaceMethods<SymbolUserOpInterface>],
        (ins NPU_DimsAttr:$dims, DefaultValuedOptionalAttr<StrAttr, "\"\"">:$indexed,
             OptionalAttr<FlatSymbolRefAttr>:$kernel)> {
  let regions = (region MaxSizedRegion<1>:$body);
  let extraClassDeclaration = [{
    unsigned getNumInputs() { return getDims().getNumInputs(); }
    bool accumulates() { return }] # accumulates # [{; }
  }];
  let hasRegionVerifier = 1;
}

def NPU_MapOp : NPU_VectorOp<"map", "false"> {
  let summary = "Runs a scalar body at each point of a tile";
  let description = [{
    The body takes an element of each input and yields one of each of up to four
    outputs. It holds `arith` and `math` ops, `tosa.apply_scale`, and
    `memref.load` from an input whose letters are `*`, which it takes whole. An
    input that lacks a letter is broadcast along it, and one whose letters are
    in another order is transposed. With `index hw from [%h, %w]` the body also
    takes the point's position along those letters. `kernel @f` names a function
    in place of the body.

    ```mlir
    npu.map <hwc, c -> hwc> %acc, %bias into %out
        : memref<4x4x32xf32, #npu.sram>, memref<32xf32, #npu.sram>, memref<4x4x32xf32, #npu.sram> {
    ^bb0(%sum: f32, %b: f32):
      %0 = arith.addf %sum, %b : f32
      npu.yield %0 : f32
    }
    ```
  }];
}

def NPU_ReduceOp : NPU_VectorOp<"reduce", "true"> {
  let summary = "Folds a tile into accumulators with a scalar body";
  let description = [{
    As `npu.map`, but the outputs may lack letters, and the body takes their
    elements after those of the inputs. Points are visited in the order in which
    the input with the most dimensions lies.

    ```mlir
    npu.reduce <hc -> c> %x into %sums
        : memref<49x32xf32, #npu.sram>, memref<32xf32, #npu.sram> {
    ^bb0(%element: f32, %sum: f32):
      %0 = arith.addf %element, %sum : f32
      npu.yield %0 : f32
    }
    ```
  }];
}

#endif // NPU_DIALECT_NPUCOMMANDOPS_TD
