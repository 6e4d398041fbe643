//===- OptionText.cpp - The options of a pass, as text --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/OptionText.h"

#include "npu/Compiler/Pipeline.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace npu;

StringRef npu::takeUntilUnnested(StringRef text, char end) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == end && !depth)
      return text.take_front(i);
    if (c == '{')
      ++depth;
    else if (c == '}' && depth)
      --depth;
    else if ((c == '\'' || c == '"') && text.substr(i + 1).contains(c))
      i = text.find(c, i + 1);
  }
  return text;
}

static StringRef unwrap(StringRef value) {
  for (StringRef pair : {"''", "\"\"", "{}"})
    if (value.size() > 1 && value.front() == pair.front() &&
        value.back() == pair.back())
      return value.drop_front().drop_back().trim();
  return value;
}

SmallVector<TextOption> npu::splitOptions(StringRef text) {
  SmallVector<TextOption> options;
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) {
    StringRef option = takeUntilUnnested(text, ' ');
    text = text.drop_front(option.size());
    auto [key, value] = option.split('=');
    options.push_back({key.trim(), option.contains('=')
                                       ? std::optional(unwrap(value.trim()))
                                       : std::nullopt});
  }
  return options;
}

Error npu::checkOptions(ArrayRef<TextOption> options, bool allowsEmpty) {
  StringSet<> seen;
  for (auto [key, value] : options) {
    if (!seen.insert(key).second)
      return createStringError("the option '" + key +
                               "' is given twice; give it once");
    if (value && value->empty() && !allowsEmpty)
      return createStringError("the option '" + key +
                               "' is empty; give it a value, or leave it out");
  }
  return Error::success();
}

LogicalResult PipelineOptions::parseFromString(StringRef text,
                                               raw_ostream &errorStream) {
  if (Error error = checkOptions(splitOptions(text))) {
    errorStream << toString(std::move(error)) << '\n';
    return failure();
  }
  if (failed(PassPipelineOptions::parseFromString(text, errorStream)))
    return failure();
  for (const Option<unsigned> *count : {&buffers, &maxChain}) {
    if (count->getNumOccurrences() && !count->getValue()) {
      errorStream << "the option '" << count->ArgStr
                  << "' must be at least 1\n";
      return failure();
    }
  }
  return success();
}

LogicalResult PipelineOptions::parseFromString(StringRef text) {
  std::string problem;
  raw_string_ostream os(problem);
  if (succeeded(parseFromString(text, os)))
    return success();
  WithColor::error() << "cannot parse the options '" << text << "'"
                     << (problem.empty() ? "\n" : ": " + problem);
  return failure();
}
