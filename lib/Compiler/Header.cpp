//===- Header.cpp - The C header of a deployed program --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Header.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;
using llvm::formatv;

/// C has no portable 16-bit floats, so those are their bits.
static std::string getCType(Type element) {
  if (element.isF32() || element.isF64())
    return element.isF32() ? "float" : "double";
  bool isUnsigned = isa<FloatType>(element) || element.isUnsignedInteger() ||
                    element.isInteger(1);
  return formatv("{0}int{1}_t", isUnsigned ? "u" : "",
                 8 * getElementBytes(element));
}

/// Defines the sizes of an argument or a result, and returns its parameter.
static std::string describe(Type type, const std::string &name,
                            StringRef symbol, raw_ostream &os) {
  auto shaped = dyn_cast<ShapedType>(type);
  Type element = getElementTypeOrSelf(type);
  ArrayRef<int64_t> shape = shaped ? shaped.getShape() : ArrayRef<int64_t>();
  std::string prefix = StringRef((symbol + "_" + name).str()).upper();
  int64_t count = llvm::product_of(shape);
  os << "\n/* " << name << ": " << RankedTensorType::get(shape, element)
     << " */\n";
  for (auto [dim, size] : llvm::enumerate(shape))
    os << formatv("#define {0}_DIM{1} {2}\n", prefix, dim, size);
  os << formatv("#define {0}_ELEMENTS {1}\n#define {0}_BYTES {2}\n", prefix,
                count, count * getElementBytes(element));
  os << formatv("typedef {0} {1}_{2}_t;\n", getCType(element), symbol, name);
  return getCType(element) + " *" + name;
}

void npu::writeHeader(const ScheduledProgram &program, StringRef symbol,
                      bool takesWeights, raw_ostream &os) {
  std::string macro = symbol.upper();
  os << formatv(R"(/* Written by npu-compile. */

#ifndef {0}_H
#define {0}_H

#include <npu/Runtime/Runtime.h>

#define {0}_SCRATCH_BYTES {1}
#define {0}_WEIGHTS_BYTES {2}
)",
                macro, npu_get_buffer_bytes(program.table, NPU_BUFFER_SCRATCH),
                npu_get_buffer_bytes(program.table, NPU_BUFFER_CONSTANTS));

  SmallVector<std::string> parameters = {"const npu_driver *driver",
                                         "void *scratch"};
  if (takesWeights)
    parameters.push_back("const void *weights");
  for (auto [index, type] : llvm::enumerate(program.signature.getInputs()))
    parameters.push_back(
        "const " + describe(type, "arg" + std::to_string(index), symbol, os));
  for (auto [index, type] : llvm::enumerate(program.signature.getResults()))
    parameters.push_back(
        describe(type, "result" + std::to_string(index), symbol, os));

  os << formatv(R"(
#ifdef __cplusplus
extern "C" {{
#endif

/* Has the target and the version of the runtime that the model needs. */
extern const npu_table {0}_table;

/* Runs the model, and returns once the results are written. Tensors are dense
 * and row-major. No buffer may overlap one that is written. Scratch memory is
 * aligned to 8 bytes, holds nothing between runs, and may be null if it has no
 * bytes. */
npu_status {0}(
    {1});

#ifdef __cplusplus
}
#endif

#endif
)",
                symbol, llvm::join(parameters, ",\n    "));
}
