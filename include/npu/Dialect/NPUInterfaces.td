//===- NPUInterfaces.td - What passes see of a command --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_NPUINTERFACES_TD
#define NPU_DIALECT_NPUINTERFACES_TD

include "mlir/IR/OpBase.td"

def NPU_CommandOpInterface : OpInterface<"CommandOpInterface"> {
  let cppNamespace = "::npu";
  let description = [{
    Work for one of the machine's queues. A command keeps every number that may
    differ from tile to tile in one list of *amounts*, in which
    `ShapedType::kDynamic` stands for the next of its `indices`. The list holds
    the offsets, sizes and wrapped dimension of each window, and then the
    *extras* that are particular to the op.
  }];
  let methods = [
    InterfaceMethod<"The inputs, then the outputs.", "::mlir::OperandRange", "getBuffers">,
    InterfaceMethod<"", "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"", "::mlir::OperandRange", "getAfter">,
    InterfaceMethod<"", "::llvm::ArrayRef<int64_t>", "getAmounts">,
    InterfaceMethod<"The row of the report, or -1.", "int64_t", "getLayer">,
    InterfaceMethod<"", "void", "setLayer", (ins "int64_t":$layer)>,
    InterfaceMethod<"", "unsigned", "getNumInputs">,
    InterfaceMethod<"False if all of the amounts are extras.", "bool", "hasWindows",
      (ins), [{}], [{ return true; }]>,
    InterfaceMethod<"Says how the op's operands divide, and sets its amounts.", "void", "setStructure",
      (ins "::std::array<int32_t, 3>":$segments, "::llvm::ArrayRef<int64_t>":$amounts), [{
        $_op.getProperties().operandSegmentSizes = segments;
        $_op.setAmounts(amounts);
      }]>
  ];
  let extraClassDeclaration = [{
    /// Returns the result of an asynchronous command, or null.
    ::mlir::Value getToken() {
      return getOperation()->getNumResults() ? getOperation()->getResult(0) : ::mlir::Value();
    }
    npu_queue getQueue() { return ::npu::detail::getQueue(getOperation()); }
    ::npu::CommandState getState() { return ::npu::detail::getState(getOperation()); }
    /// Creates the same command with other operands and amounts.
    ::npu::CommandOpInterface rebuild(::mlir::OpBuilder &builder, const ::npu::CommandState &state) {
      return ::npu::detail::rebuild(getOperation(), builder, state);
    }
  }];
}

def NPU_DmaOpInterface : OpInterface<"DmaOpInterface", [NPU_CommandOpInterface]> {
  let cppNamespace = "::npu";
  let description = [{
    One descriptor. Its extras are the offsets of the source and the
    destination, the extent of x, and then for each level above x its extent and
    its strides in the source and the destination.
  }];
  let methods = [
    InterfaceMethod<"", "unsigned", "getNumLevels", (ins), [{ return $_op.getAmounts().size() / 3; }]>
  ];
}

def NPU_ComputeOpInterface : OpInterface<"ComputeOpInterface", [NPU_CommandOpInterface]> {
  let cppNamespace = "::npu";
  let description = [{ A command whose dimensions have letters. }];
  let methods = [
    InterfaceMethod<"", "::npu::DimsAttr", "getDims">,
    InterfaceMethod<"", "void", "setDimsAttr", (ins "::npu::DimsAttr":$dims)>
  ];
}

def NPU_MatrixOpInterface : OpInterface<"MatrixOpInterface", [NPU_ComputeOpInterface]> {
  let cppNamespace = "::npu";
  let description = [{
    A command of the matrix engine. Its *axes* are those of `d`, `h` and `w`
    that its input has. Its extras are its step, the padding before each axis
    and, for a pool, the kernel's size along each.
  }];
  let methods = [
    InterfaceMethod<"", "npu_matrix_operation", "getMatrixOperation">,
    InterfaceMethod<"", "::mlir::DenseI64ArrayAttr", "getStridesAttr">,
    InterfaceMethod<"", "void", "setStridesAttr", (ins "::mlir::DenseI64ArrayAttr":$strides)>,
    InterfaceMethod<"", "::mlir::DenseI64ArrayAttr", "getDilationsAttr">,
    InterfaceMethod<"", "::mlir::TypedAttr", "getPadValueAttr">,
    InterfaceMethod<"", "bool", "getUnsignedInput">,
    InterfaceMethod<"", "bool", "getUnsignedFilter">,
    InterfaceMethod<"", "uint32_t", "getInputZeroPoint">,
    InterfaceMethod<"", "uint32_t", "getFilterZeroPoint">
  ];
  let extraClassDeclaration = [{
    bool hasFilter() { return getMatrixOperation() <= NPU_MATRIX_DEPTHWISE; }
    bool hasInit() { return getNumInputs() > (hasFilter() ? 2 : 1); }
    ::llvm::SmallVector<::npu::Axis, 3> getAxes();
    /// Returns the letter of each `npu_loop`, 0 for those that it does not have.
    ::std::optional<::std::array<char, NPU_NUM_LOOPS>> getLoopLetters();
  }];
}

def NPU_VectorOpInterface : OpInterface<"VectorOpInterface", [NPU_ComputeOpInterface]> {
  let cppNamespace = "::npu";
  let description = [{
    A command of the vector engine. Its extras are the first value of each of
    the indices that its body takes.
  }];
  let methods = [
    InterfaceMethod<"The letters whose indices the body takes.", "::llvm::StringRef", "getIndexed">,
    InterfaceMethod<"", "::mlir::FlatSymbolRefAttr", "getKernelAttr">,
    InterfaceMethod<"", "void", "setKernelAttr", (ins "::mlir::FlatSymbolRefAttr":$kernel)>,
    InterfaceMethod<"Empty once the body is a kernel.", "::mlir::Region &", "getBody">,
    InterfaceMethod<"True if the body also takes the outputs.", "bool", "accumulates">
  ];
  let extraClassDeclaration = [{
    /// Returns its letters from the outermost loop to the innermost.
    ::std::string getLoopLetters();
  }];
}

#endif // NPU_DIALECT_NPUINTERFACES_TD
