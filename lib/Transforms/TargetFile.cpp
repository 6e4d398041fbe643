//===- TargetFile.cpp - Targets as JSON -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/TargetFile.h"

#include "npu/Transforms/TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using npu::TargetKey;

static json::Value getValue(const npu::Target &target, const TargetKey &key) {
  int64_t value = target.*key.field;
  return key.isFlag() ? json::Value(value != 0) : json::Value(value);
}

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

/// Returns the length of the comment that `text` starts with, or 0.
static size_t measureComment(StringRef text) {
  if (text.starts_with("//") || text.starts_with("#"))
    return std::min(text.find_first_of("\r\n"), text.size());
  size_t end = text.starts_with("/*") ? text.find("*/", 2) : StringRef::npos;
  return end == StringRef::npos ? 0 : end + 2;
}

/// Returns the length of the string that `text` starts with, with its quotes.
static size_t measureString(StringRef text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Returns `text` with spaces in place of its comments and of a comma before a
/// closing brace, so that all else keeps its line and column.
static std::string blankExtensions(StringRef text) {
  std::string plain = text.str();
  // The last character so far that is not space or part of a comment.
  char *last = nullptr;
  for (size_t i = 0; i < text.size();) {
    StringRef rest = text.drop_front(i);
    if (size_t length = measureComment(rest)) {
      for (char &c : MutableArrayRef(&plain[i], length))
        c = c == '\n' ? c : ' ';
      i += length;
      continue;
    }
    if (text[i] == '}' && last && *last == ',')
      *last = ' ';
    if (!isSpace(text[i]))
      last = &plain[i];
    i += text[i] == '"' ? measureString(rest) : 1;
  }
  return plain;
}

/// Fails if a key of `text`, which is a valid JSON object with none inside it,
/// is there twice. LLVM's parser keeps the last value.
static Error checkKeysDiffer(StringRef text) {
  StringMap<size_t> positions;
  auto getLine = [&](size_t at) { return text.take_front(at).count('\n') + 1; };
  for (size_t i = text.find('"'); i != StringRef::npos; i = text.find('"', i)) {
    StringRef token = text.substr(i, measureString(text.drop_front(i)));
    i += token.size();
    if (!text.drop_front(i).ltrim().starts_with(':'))
      continue;
    json::Value key = cantFail(json::parse(token));
    auto [first, isNew] = positions.try_emplace(*key.getAsString(), i);
    if (!isNew)
      return createStringError(formatv(
          "the key '{0}' is given twice, on lines {1} and {2}; keep one",
          first->getKey(), getLine(first->second), getLine(i)));
  }
  return Error::success();
}

/// Fails if `name` is that of a built-in target, and `object` leaves out a key
/// in which that target differs from the default.
static Error checkNamesake(StringRef name, const json::Object &object) {
  std::optional<npu::Target> namesake =
      npu::Target::getBuiltin(name.trim().lower());
  if (!namesake)
    return Error::success();
  npu::Target base = npu::Target::getDefault();
  SmallVector<std::string> missing;
  for (const TargetKey &key : npu::Target::getKeys())
    if ((*namesake).*key.field != base.*key.field && !object.get(key.name))
      missing.push_back(
          formatv("\"{0}\": {1}", key.name, getValue(*namesake, key)));
  if (missing.empty())
    return Error::success();
  return createStringError(formatv(
      "the target is named '{0}', but the keys that it leaves out would be "
      "those of '{1}', not of the built-in '{2}'; rename it, or add {3}",
      name, base.name, namesake->name, join(missing, ", ")));
}

/// Adds the line of `text` to an error of LLVM's parser, which gives its
/// number.
static Error quoteLine(Error error, StringRef text) {
  constexpr size_t kMaxLength = 80;
  std::string message = toString(std::move(error));
  StringRef place = message;
  size_t number = 0;
  if (!place.consume_front("[") || place.consumeInteger(10, number))
    return createStringError(message);
  for (; number > 1; --number)
    text = text.split('\n').second;
  StringRef line = text.split('\n').first.trim().take_front(kMaxLength);
  if (!line.empty())
    message += ", in: " + json::fixUTF8(line);
  return createStringError(
      message + R"(; write a target as in {"sram_bytes": 65536, "lanes": 16})");
}

Expected<npu::Target> npu::parseTarget(StringRef text, StringRef defaultName) {
  if (Error error = dropByteOrderMark(text).moveInto(text))
    return error;
  std::string plain = blankExtensions(text);
  text = plain;
  // LLVM's parser recurses for each bracket, without a limit.
  constexpr size_t kMaxBrackets = 256;
  if (text.count('[') + text.count('{') > kMaxBrackets)
    return createStringError("expected one JSON object, with none inside it");
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return quoteLine(value.takeError(), text);
  const json::Object *object = value->getAsObject();
  if (!object)
    return createStringError("expected a JSON object");

  Target target = Target::getDefault();
  target.name = defaultName;
  for (const auto *entry : json::sortedElements(*object))
    if (Error error = setKey(target, entry->first, entry->second))
      return error;
  if (Error error = checkKeysDiffer(text))
    return error;
  for (StringRef name : {StringRef(target.name), defaultName})
    if (Error error = checkNamesake(name, *object))
      return error;
  if (std::optional<std::string> problem = target.findProblem())
    return createStringError(*problem);
  return target;
}

Expected<npu::Target> npu::loadTarget(StringRef nameOrPath) {
  if (nameOrPath.empty())
    return createStringError("the target is empty; name one, or leave it out");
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
    for (const TargetKey &key : Target::getKeys())
      json.attribute(key.name, getValue(target, key));
  });
}
