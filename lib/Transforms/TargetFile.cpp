//===- TargetFile.cpp - Targets as JSON -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/TargetFile.h"

#include "npu/Transforms/TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using npu::TargetKey;

static Error setKey(npu::Target &target, StringRef name,
                    const json::Value &value) {
  auto expected = [&](StringRef what) {
    return createStringError(
        formatv("'{0}' is {1}, but must be {2}", name, value, what));
  };
  if (name == "name") {
    if (!value.getAsString())
      return expected("a string");
    target.name = *value.getAsString();
    return Error::success();
  }

  const TargetKey *key = npu::Target::findKey(name);
  if (!key) {
    const TargetKey *nearest =
        min_element(npu::Target::getKeys(), [&](const TargetKey &lhs,
                                                const TargetKey &rhs) {
          return name.edit_distance(lhs.name) < name.edit_distance(rhs.name);
        });
    return createStringError(formatv("unknown key '{0}'; the nearest is '{1}'",
                                     name, nearest->name));
  }
  if (key->isFlag() ? !value.getAsBoolean() : !value.getAsInteger())
    return expected(key->isFlag() ? "true or false" : "an integer");
  target.*key->field =
      key->isFlag() ? *value.getAsBoolean() : *value.getAsInteger();
  return Error::success();
}

Expected<npu::Target> npu::parseTarget(StringRef text, StringRef defaultName) {
  if (Error error = dropByteOrderMark(text).moveInto(text))
    return error;
  // LLVM's parser recurses for each bracket, without a limit.
  constexpr size_t kMaxBrackets = 256;
  if (text.count('[') + text.count('{') > kMaxBrackets)
    return createStringError("expected one JSON object, with none inside it");
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  if (!object)
    return createStringError("expected a JSON object");

  Target target = Target::getDefault();
  target.name = defaultName;
  for (const auto *entry : json::sortedElements(*object))
    if (Error error = setKey(target, entry->first, entry->second))
      return error;
  if (std::optional<std::string> problem = target.findProblem())
    return createStringError(*problem);
  return target;
}

Expected<npu::Target> npu::loadTarget(StringRef nameOrPath) {
  if (std::optional<Target> builtin = Target::getBuiltin(nameOrPath))
    return *builtin;
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFile(nameOrPath);
  if (!file)
    return createStringError(formatv(
        "the target '{0}' is none of {1}, and cannot be read as a file: {2}",
        nameOrPath,
        make_range(Target::kBuiltinNames.begin(), Target::kBuiltinNames.end()),
        file.getError().message()));
  Expected<Target> target =
      parseTarget((*file)->getBuffer(), sys::path::stem(nameOrPath));
  if (!target)
    return createFileError(nameOrPath, target.takeError());
  return target;
}

void npu::writeTarget(json::OStream &json, const Target &target) {
  json.object([&] {
    json.attribute("name", json::fixUTF8(target.name));
    for (const TargetKey &key : Target::getKeys()) {
      int64_t value = target.*key.field;
      json.attribute(key.name, key.isFlag() ? json::Value(value != 0)
                                            : json::Value(value));
    }
  });
}
