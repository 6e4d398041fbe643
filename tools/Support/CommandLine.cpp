//===- CommandLine.cpp - The arguments of a tool --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandLine.h"

#include "Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace npu;

namespace {
/// Lists the files that are opened, since one response file may name another.
class ListingFileSystem : public vfs::ProxyFileSystem {
public:
  explicit ListingFileSystem(std::vector<std::string> &paths)
      : ProxyFileSystem(vfs::getRealFileSystem()), paths(paths) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &path) override {
    paths.push_back(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  std::vector<std::string> &paths;
};
} // namespace

LogicalResult CommandLine::expand(ArrayRef<const char *> given) {
  arguments.assign(given.begin(), given.end());
  ListingFileSystem files(responseFiles);
  Error error =
      cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine, &files)
          .expandResponseFiles(arguments);
  return error ? fail(toString(std::move(error))) : success();
}

/// Returns false for `-`, which is a standard stream, and for a number.
static bool looksLikeFlag(StringRef argument) {
  if (argument == "--")
    return true;
  return (argument.consume_front("--") || argument.consume_front("-")) &&
         !argument.empty() && isAlpha(argument.front());
}

FailureOr<SmallVector<CommandLine::Flag>> CommandLine::getFlags() const {
  SmallVector<Flag> flags;
  StringMap<StringRef> earlier;
  ArrayRef<const char *> rest = getArguments().drop_front();
  while (!rest.empty() && StringRef(rest.front()) != "--") {
    StringRef argument = rest.consume_front();
    if (!looksLikeFlag(argument))
      continue;
    auto [spelling, value] = argument.split('=');
    StringRef name = spelling.ltrim('-');
    const cl::Option *option = cl::getRegisteredOptions().lookup(name);
    if (!option)
      continue;

    bool hasValue = argument.contains('=');
    bool needsValue = option->getValueExpectedFlag() == cl::ValueRequired;
    if (needsValue && !hasValue) {
      std::string example =
          (spelling + "=<" +
           (option->ValueStr.empty() ? "value" : option->ValueStr) + ">")
              .str();
      if (rest.empty())
        return fail(spelling + " has no value; write " + example);
      value = rest.consume_front();
      hasValue = true;
      if (looksLikeFlag(value))
        return fail(spelling + " has no value, since '" + value +
                    "' is a flag; write " + example);
    }
    flags.push_back({name, value});

    // The flag of a pass is one case of an option that has no name. It may be
    // repeated, and its value is a list of options, which may be empty.
    if (!option->hasArgStr())
      continue;
    // Upstream gives a meaning to this one without a marker.
    if (hasValue && value.empty() && name != "split-input-file")
      return fail(spelling + " is empty; give it a value, or leave it out");
    bool isList = option->getNumOccurrencesFlag() == cl::ZeroOrMore ||
                  option->getNumOccurrencesFlag() == cl::OneOrMore;
    auto [first, isNew] = earlier.try_emplace(name, value);
    if (!isNew && !isList && (hasValue || !first->second.empty()))
      return fail(spelling + " is given twice; give it once");
  }
  return flags;
}
