//===- LayerFolder.cpp - The folder of --dump-layers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LayerFolder.h"

#include "npu/Compiler/Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;
using namespace npu;

static constexpr StringLiteral kIndexName = "layers.json";

/// Returns a name that any file system takes, and that sorts by `index`.
static std::string getFileName(size_t index, StringRef layer) {
  constexpr size_t kMaxLength = 100;
  std::string name = layer.take_front(kMaxLength).str();
  std::ranges::replace_if(
      name, [](char c) { return !isAlnum(c) && c != '.' && c != '-'; }, '_');
  return formatv("{0,0+4}_{1}.npy", index, name);
}

static std::string getPath(StringRef folder, StringRef file) {
  SmallString<0> path = folder;
  sys::path::append(path, file);
  return std::string(path);
}

static Error notOfADump(StringRef path) {
  return createStringError("--dump-layers would replace '" + path +
                           "', which is not part of an earlier dump; move it, "
                           "or name another folder");
}

/// Returns the paths of the arrays that the index in `folder` lists, if there
/// is one.
static Expected<std::set<std::string>> readIndex(StringRef folder) {
  std::string path = getPath(folder, kIndexName);
  std::set<std::string> arrays;
  if (!sys::fs::exists(path))
    return arrays;
  if (!sys::fs::is_regular_file(path))
    return notOfADump(path);
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  std::optional<json::Value> index =
      expectedToOptional(json::parse((*file)->getBuffer()));
  if (!index || !index->getAsArray())
    return notOfADump(path);
  // Only a name that `getFileName` could give is ever removed.
  Regex arrayName(R"(^[0-9]{4,}_[-._[:alnum:]]*\.npy$)");
  for (const json::Value &entry : *index->getAsArray()) {
    const json::Object *object = entry.getAsObject();
    StringRef name = object ? object->getString("file").value_or("") : "";
    if (!arrayName.match(name))
      return notOfADump(path);
    arrays.insert(getPath(folder, name));
  }
  return arrays;
}

Error npu::checkLayerFolder(StringRef folder, ArrayRef<std::string> sources) {
  if (!sys::fs::exists(folder))
    return Error::success();
  if (!sys::fs::is_directory(folder))
    return createStringError("--dump-layers needs a folder, but '" + folder +
                             "' is a file; name another");
  if (Error error =
          OutputFiles::checkPaths({getPath(folder, kIndexName)}, sources))
    return error;
  Expected<std::set<std::string>> arrays = readIndex(folder);
  if (!arrays)
    return arrays.takeError();
  return OutputFiles::checkPaths(to_vector(*arrays), sources);
}

Error npu::addLayerFolder(OutputFiles &files, StringRef folder,
                          ArrayRef<LayerValue> layers) {
  Expected<std::set<std::string>> earlier = readIndex(folder);
  if (!earlier)
    return earlier.takeError();
  files.addFolder(folder);
  json::Array entries;
  for (auto [index, layer] : enumerate(layers)) {
    std::string file = getFileName(index, layer.name),
                path = getPath(folder, file);
    if (!earlier->erase(path) && sys::fs::exists(path))
      return notOfADump(path);
    files.add(path, [&tensor = layer.tensor](raw_ostream &os) {
      writeNpy(tensor, os);
    });
    entries.push_back(
        json::Object{{"name", json::fixUTF8(layer.name)},
                     {"location", json::fixUTF8(formatLocation(layer.loc))},
                     {"file", file}});
  }
  files.add(getPath(folder, kIndexName),
            [index = json::Value(std::move(entries))](raw_ostream &os) {
              os << formatv("{0:2}\n", index);
            });
  for (const std::string &path : *earlier)
    files.addRemoval(path);
  return Error::success();
}
