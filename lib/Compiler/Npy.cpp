//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Npy.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace npu;
using llvm::createStringError;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// Returns the types that files hold, by their codes without the byte order.
static SmallVector<std::pair<std::string, Type>>
getTypeCodes(MLIRContext *context) {
  Builder b(context);
  SmallVector<std::pair<std::string, Type>> codes = {{"b1", b.getI1Type()},
                                                     {"f2", b.getF16Type()},
                                                     {"f4", b.getF32Type()},
                                                     {"f8", b.getF64Type()},
                                                     {"V2", b.getBF16Type()}};
  for (unsigned bytes : {1, 2, 4, 8}) {
    codes.emplace_back("i" + std::to_string(bytes),
                       b.getIntegerType(8 * bytes));
    codes.emplace_back("u" + std::to_string(bytes),
                       b.getIntegerType(8 * bytes, /*isSigned=*/false));
  }
  return codes;
}

Type npu::getNpyElementType(Type type) {
  if (isa<FloatType>(type) || type.isSignlessInteger(1))
    return type;
  return IntegerType::get(type.getContext(), 8 * getElementBytes(type),
                          type.isUnsignedInteger() ? IntegerType::Unsigned
                                                   : IntegerType::Signless);
}

/// Returns what `pattern` captures in the value of `key` in the header.
static std::optional<StringRef> findField(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef, 2> matches;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &matches))
    return std::nullopt;
  return matches[1];
}

llvm::Expected<Tensor> npu::parseNpy(StringRef contents, MLIRContext *context) {
  if (!contents.consume_front(kMagic) || contents.size() < 6)
    return createStringError("not a .npy file; write one with numpy.save");
  unsigned version = uint8_t(contents[0]);
  if (version < 1 || version > 3)
    return createStringError(
        llvm::formatv("the .npy format {0} is not one of 1, 2 and 3", version));
  size_t headerBytes =
      version == 1 ? llvm::support::endian::read16le(contents.data() + 2)
                   : llvm::support::endian::read32le(contents.data() + 2);
  contents = contents.drop_front(version == 1 ? 4 : 6);
  StringRef header = contents.substr(0, headerBytes),
            data = contents.substr(headerBytes);

  std::optional<StringRef> code = findField(header, "descr", "['\"]([^'\"]*)");
  std::optional<StringRef> order =
      findField(header, "fortran_order", "(True|False)");
  std::optional<StringRef> sizes =
      findField(header, "shape", "\\(([0-9L, ]*)\\)");
  if (!code || !order || !sizes)
    return createStringError("the .npy header does not describe a plain array");
  auto codes = getTypeCodes(context);
  auto *entry = llvm::find_if(
      codes, [&](auto &known) { return known.first == code->ltrim("<>|="); });
  if (entry == codes.end())
    return createStringError(llvm::formatv(
        "the dtype '{0}' is unsupported; use bool, integers or floats", *code));
  SmallVector<int64_t> shape;
  for (StringRef size : llvm::split(*sizes, ','))
    if (!size.trim().empty() &&
        size.trim(" L").getAsInteger(10, shape.emplace_back()))
      return createStringError(
          llvm::formatv("the shape ({0}) is malformed", *sizes));

  auto type = RankedTensorType::get(shape, entry->second);
  if (getDenseBytes(type) > kMaxBufferBytes)
    return createStringError(llvm::formatv(
        "{0} takes {1} bytes, but the memory limit for a tensor is {2}", type,
        getDenseBytes(type), kMaxBufferBytes));
  if (int64_t(data.size()) != getDenseBytes(type))
    return createStringError(
        llvm::formatv("{0} takes {1} bytes, but the file has {2}", type,
                      getDenseBytes(type), data.size()));
  Tensor tensor(type);
  char *elements = tensor.getBytes().data();
  int64_t elementBytes = getElementBytes(entry->second);
  if (*order == "False") {
    llvm::copy(data, elements);
  } else if (!data.empty()) {
    SmallVector<int64_t> strides = computeSuffixProduct(shape);
    for (int64_t i = 0, count = type.getNumElements(); i < count; ++i) {
      int64_t rest = i, position = 0;
      for (auto [size, stride] : llvm::zip_equal(shape, strides))
        position += std::exchange(rest, rest / size) % size * stride;
      llvm::copy(data.substr(i * elementBytes, elementBytes),
                 elements + position * elementBytes);
    }
  }
  for (size_t i = 0; code->starts_with(">") && i < data.size();
       i += elementBytes)
    std::reverse(elements + i, elements + i + elementBytes);
  return tensor;
}

std::string npu::getNpyTypeCode(Type type) {
  Type stored = getNpyElementType(type);
  auto codes = getTypeCodes(type.getContext());
  return "<" + llvm::find_if(codes, [&](auto &known) {
                 return known.second == stored;
               })->first;
}

Tensor npu::extendForNpy(Tensor tensor) {
  RankedTensorType type = tensor.getType();
  Type stored = getNpyElementType(type.getElementType());
  if (stored == type.getElementType())
    return tensor;
  Tensor extended(type.clone(stored));
  for (int64_t i = 0; i < type.getNumElements(); ++i)
    extended.setBits(i, tensor.getInteger(i));
  return extended;
}

void npu::writeNpy(const Tensor &tensor, raw_ostream &os) {
  RankedTensorType type = tensor.getType();
  if (getNpyElementType(type.getElementType()) != type.getElementType())
    return writeNpy(extendForNpy(tensor), os);

  std::string header =
      llvm::formatv("{{'descr': '{0}', 'fortran_order': False, 'shape': (",
                    getNpyTypeCode(type.getElementType()));
  for (int64_t size : type.getShape())
    header += std::to_string(size) + ", ";
  header += "), }";
  // The data starts on a multiple of 64, after a newline.
  constexpr size_t kPrefixBytes = 10;
  header.resize(llvm::alignTo(kPrefixBytes + header.size() + 1, 64) -
                    kPrefixBytes - 1,
                ' ');
  os << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size() + 1,
                                         llvm::endianness::little);
  os << header << '\n' << llvm::toStringRef(tensor.getBytes());
}
