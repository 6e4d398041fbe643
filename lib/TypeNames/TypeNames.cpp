//===- TypeNames.cpp - Lets GCC's code use an MLIR from Clang -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// MLIR identifies a trait, and many other C++ types, by the type's name as the
// compiler prints it. GCC and Clang print some names differently, so code from
// one does not see the traits of ops from the other: `hasTrait` returns false.
//
// If Clang built MLIR, the linker sends every call that turns a name into a
// `TypeID` to this file, which respells the name as Clang would have. That
// covers all the code of a program or shared library that links this one,
// whatever its visibility and whichever of the two compilers built it.

#include "mlir/Support/TypeID.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <mutex>

#ifdef NPU_WRAPPED_SYMBOL

using llvm::StringRef;
using mlir::TypeID;

/// GCC names the placeholder argument of a trait by the function that declares
/// it, as in `Trait<mlir::TypeID::get<Trait>()::Empty>`.
static constexpr StringRef kPlaceholderBegin = "mlir::TypeID::get<";
static constexpr StringRef kPlaceholderEnd = ">()::Empty";

/// Pieces of a name as GCC prints them, and as Clang does. The first that
/// matches applies.
static constexpr std::pair<StringRef, StringRef> kSpellings[] = {
    // Clang prints the arguments of an explicit instantiation as its source
    // has them.
    {"DenseArrayAttrImpl<signed char>", "DenseArrayAttrImpl<int8_t>"},
    {"DenseArrayAttrImpl<short int>", "DenseArrayAttrImpl<int16_t>"},
    {"DenseArrayAttrImpl<int>", "DenseArrayAttrImpl<int32_t>"},
    {"DenseArrayAttrImpl<long int>", "DenseArrayAttrImpl<int64_t>"},
    {"long long unsigned int", "unsigned long long"},
    {"long long int", "long long"},
    {"long unsigned int", "unsigned long"},
    {"long int", "long"},
    {"short unsigned int", "unsigned short"},
    {"short int", "short"},
    // GCC leaves out the namespace of the function that prints the name.
    {"APFloat", "llvm::APFloat"},
    {"APInt", "llvm::APInt"},
    {"StringRef", "llvm::StringRef"}};

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Removes the next word or punctuation mark from `rest`, and appends Clang's
/// spelling of it to `name`.
static void respellNextToken(StringRef &rest, std::string &name) {
  if (rest.starts_with(kPlaceholderBegin)) {
    rest = rest.split(kPlaceholderEnd).second;
    name += "Empty";
    return;
  }
  for (auto [byGcc, byClang] : kSpellings) {
    StringRef after = rest;
    if (!after.consume_front(byGcc) ||
        (!after.empty() && isWordCharacter(after.front())))
      continue;
    // A name that has a namespace is not given another.
    if (byClang.contains("::") && name.ends_with("::"))
      break;
    rest = after;
    name += byClang;
    return;
  }
  if (rest.starts_with(" >"))
    rest = rest.drop_front();
  if (rest.starts_with('*') && !name.ends_with(' ') && !name.ends_with('*'))
    name += ' ';
  size_t length = std::max<size_t>(rest.take_while(isWordCharacter).size(), 1);
  name += rest.take_front(length);
  rest = rest.drop_front(length);
}

/// Returns Clang's spelling of a name that either compiler printed. The result
/// lasts as long as the process, since MLIR keeps it without a copy.
static StringRef spellLikeClang(StringRef printed) {
  std::string name;
  for (StringRef rest = printed; !rest.empty();)
    respellNextToken(rest, name);
  if (name == printed)
    return printed;

  static std::mutex mutex;
  static auto *names = new llvm::StringSet<>;
  std::scoped_lock lock(mutex);
  return names->insert(name).first->getKey();
}

namespace npu {

TypeID registerExactName(StringRef name) asm("__real_" NPU_WRAPPED_SYMBOL);

[[gnu::visibility("hidden")]] TypeID
registerAnySpelling(StringRef name) asm("__wrap_" NPU_WRAPPED_SYMBOL);

TypeID registerAnySpelling(StringRef name) {
  return registerExactName(spellLikeClang(name));
}

} // namespace npu

#endif // NPU_WRAPPED_SYMBOL
