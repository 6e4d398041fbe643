//===- OutputFiles.cpp - Writes all files or none -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "npu/Compiler/Npy.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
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

static Error cannotWrite(StringRef path, std::error_code error) {
  return createStringError("cannot write '" + path + "': " + error.message());
}

/// A pipe or a device cannot be replaced, and has no contents to lose.
static bool isStream(StringRef path) {
  return path == "-" ||
         (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
}

/// Returns the path with its links resolved, whether or not the file exists.
static ErrorOr<SmallString<0>> resolve(StringRef path) {
  SmallString<0> real;
  if (!sys::fs::real_path(path, real))
    return real;
  StringRef folder = sys::path::parent_path(path);
  if (std::error_code error =
          sys::fs::real_path(folder.empty() ? "." : folder, real))
    return error;
  sys::path::append(real, sys::path::filename(path));
  return real;
}

Error OutputFiles::checkPaths(ArrayRef<std::string> paths,
                              ArrayRef<std::string> sources) {
  StringSet<> seen;
  for (StringRef path : paths) {
    if (path.empty() || isStream(path))
      continue;
    ErrorOr<SmallString<0>> real = resolve(path);
    if (!real)
      return cannotWrite(path, real.getError());
    if (!seen.insert(*real).second)
      return createStringError("'" + path +
                               "' is named for two outputs; give each a file");
    for (StringRef source : sources)
      if (sys::fs::equivalent(source, path))
        return createStringError("writing '" + path +
                                 "' would replace the input '" + source +
                                 "'; name another file");
    // A rename would replace a file that is read-only.
    if (std::error_code error = sys::fs::access(
            sys::fs::exists(*real) ? real->str()
                                   : sys::path::parent_path(*real),
            sys::fs::AccessMode::Write))
      return cannotWrite(path, error);
  }
  return Error::success();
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
  // Files that are not in place yet, and then the folders made for them.
  std::vector<std::pair<SmallString<0>, SmallString<0>>> renames;
  SmallVector<StringRef> newFolders;
  scope_exit removeLeftovers([&] {
    for (StringRef temporary : make_first_range(renames)) {
      std::ignore = sys::fs::remove(temporary);
      sys::DontRemoveFileOnSignal(temporary);
    }
    // This leaves any that has files.
    for (StringRef folder : newFolders)
      std::ignore = sys::fs::remove(folder);
  });
  for (StringRef folder : folders) {
    for (StringRef part = folder; !part.empty() && !sys::fs::exists(part);
         part = sys::path::parent_path(part))
      newFolders.push_back(part);
    if (std::error_code error = sys::fs::create_directories(folder))
      return cannotWrite(folder, error);
  }
  if (Error error = checkPaths(to_vector(make_first_range(files))))
    return error;

  // Each is closed once it is written, since there may be thousands.
  for (const auto &[path, writer] : files) {
    std::error_code error;
    std::optional<raw_fd_ostream> os;
    if (isStream(path)) {
      os.emplace(path, error);
    } else {
      ErrorOr<SmallString<0>> real = resolve(path);
      if (!real)
        return cannotWrite(path, real.getError());
      // `createUniqueFile` would also replace each '%' in the folder's name.
      SmallString<0> name, temporary = sys::path::parent_path(*real);
      sys::fs::createUniquePath("npu-%%%%%%%%%%%%.tmp", name,
                                /*MakeAbsolute=*/false);
      sys::path::append(temporary, name);
      os.emplace(temporary, error, sys::fs::CD_CreateNew);
      if (error)
        return cannotWrite(path, error);
      sys::RemoveFileOnSignal(temporary);
      renames.emplace_back(temporary, *real);
      // Some file systems have no permissions to keep.
      if (ErrorOr<sys::fs::perms> permissions = sys::fs::getPermissions(*real))
        std::ignore = sys::fs::setPermissions(temporary, *permissions);
    }
    if (!error)
      error = writeTo(*os, writer);
    if (error)
      return cannotWrite(path, error);
  }
  for (const auto &[temporary, real] : renames)
    if (std::error_code error = sys::fs::rename(temporary, real))
      return cannotWrite(real, error);
  return Error::success();
}
