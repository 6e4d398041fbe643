//===- OutputFiles.cpp - Writes all files or none -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "npu/Compiler/Npy.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace npu;

/// Returns a name that any file system takes, and that sorts by `index`.
static std::string getFileName(size_t index, StringRef layer) {
  constexpr size_t kMaxLength = 100;
  std::string name = layer.take_front(kMaxLength).str();
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return !isAlnum(c) && c != '.' && c != '-'; }, '_');
  return formatv("{0,0+4}_{1}.npy", index, name);
}

static bool isPage(StringRef path) {
  return path.ends_with_insensitive(".html") ||
         path.ends_with_insensitive(".htm");
}

Error OutputFiles::checkReport(StringRef path) {
  return isPage(path) ? checkPageSupport() : Error::success();
}

void OutputFiles::addReport(StringRef path, const Report &report,
                            const Timeline &timeline, StringRef modelPath) {
  if (!isPage(path))
    return add(path, [&](raw_ostream &os) { report.writeJson(os); });
  add(path, [&, title = sys::path::filename(modelPath).str()](raw_ostream &os) {
    writePage(report, timeline, title, os);
  });
}

void OutputFiles::addLayers(StringRef folder, ArrayRef<LayerValue> layers) {
  folders.emplace_back(folder);
  json::Array entries;
  for (auto [index, layer] : enumerate(layers)) {
    std::string file = getFileName(index, layer.name);
    add((folder + "/" + file).str(),
        [&tensor = layer.tensor](raw_ostream &os) { writeNpy(tensor, os); });
    entries.push_back(
        json::Object{{"name", json::fixUTF8(layer.name)},
                     {"location", json::fixUTF8(formatLocation(layer.loc))},
                     {"file", file}});
  }
  add((folder + "/layers.json").str(),
      [index = json::Value(std::move(entries))](raw_ostream &os) {
        os << formatv("{0:2}\n", index);
      });
}

static std::error_code writeTo(raw_fd_ostream &os,
                               const OutputFiles::Writer &writer) {
  writer(os);
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

Error OutputFiles::write() const {
  auto fail = [](StringRef path, std::error_code error) {
    return createStringError("cannot write '" + path + "': " + error.message());
  };
  for (const std::string &folder : folders)
    if (std::error_code error = sys::fs::create_directories(folder))
      return fail(folder, error);

  // Each is closed once it is written, since there may be thousands.
  std::vector<std::pair<SmallString<0>, SmallString<0>>> renames;
  scope_exit removeLeftovers([&] {
    for (StringRef temporary : make_first_range(renames)) {
      std::ignore = sys::fs::remove(temporary);
      sys::DontRemoveFileOnSignal(temporary);
    }
  });
  for (const auto &[path, writer] : files) {
    std::error_code error;
    std::optional<raw_fd_ostream> os;
    // A pipe or a device cannot be replaced, and has no contents to lose.
    if (path == "-" ||
        (sys::fs::exists(path) && !sys::fs::is_regular_file(path))) {
      os.emplace(path, error);
    } else {
      SmallString<0> real, temporary;
      if (sys::fs::real_path(path, real))
        real = path;
      int descriptor;
      error = sys::fs::createUniqueFile(real + ".%%%%%%.tmp", descriptor,
                                        temporary);
      if (error)
        return fail(path, error);
      sys::RemoveFileOnSignal(temporary);
      renames.emplace_back(temporary, real);
      os.emplace(descriptor, /*shouldClose=*/true);
    }
    if (!error)
      error = writeTo(*os, writer);
    if (error)
      return fail(path, error);
  }
  for (const auto &[temporary, real] : renames)
    if (std::error_code error = sys::fs::rename(temporary, real))
      return fail(real, error);
  return Error::success();
}
