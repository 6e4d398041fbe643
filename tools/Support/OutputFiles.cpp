//===- OutputFiles.cpp - Writes all files or none -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace npu;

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

/// Returns true for the name of a file that the shell has opened. What it holds
/// so far, as after `>>`, is to stay.
static bool isInherited(StringRef path) {
  return path == "/dev/stdout" || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/");
}

/// A pipe or a device cannot be replaced, and has no contents to lose.
static bool isStream(StringRef path) {
  return path == "-" || isInherited(path) ||
         (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
}

static Error checkIsNoSource(StringRef path, ArrayRef<std::string> sources) {
  if (path == "-" || !sys::fs::is_regular_file(path))
    return Error::success();
  for (StringRef source : sources)
    if (sys::fs::equivalent(source == "-" ? "/dev/stdin" : source, path))
      return createStringError("writing '" + path +
                               "' would replace the input '" + source +
                               "'; name another file");
  return Error::success();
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
    if (Error error = checkIsNoSource(path, sources))
      return error;
    if (path != "-" && sys::fs::is_directory(path))
      return cannotWrite(path, std::make_error_code(std::errc::is_a_directory));
    if (path.empty() || isStream(path))
      continue;
    ErrorOr<SmallString<0>> real = resolve(path);
    if (!real)
      return cannotWrite(path, real.getError());
    if (!seen.insert(*real).second)
      return createStringError("'" + path +
                               "' is named for two outputs; give each a file");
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

bool OutputFiles::usesStandardOutput() const {
  return any_of(make_first_range(files), [](StringRef path) {
    return path == "-" || path == "/dev/stdout";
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

Error OutputFiles::write(bool handlesSignals) const {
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
  if (Error error = checkPaths(to_vector(make_first_range(files)), sources))
    return error;
  if (Error error = checkPaths(removals, sources))
    return error;

  // Each is closed once it is written, since there may be thousands.
  for (const auto &[path, writer] : files) {
    std::error_code error;
    std::optional<raw_fd_ostream> os;
    if (isStream(path)) {
      os.emplace(path, error,
                 isInherited(path) ? sys::fs::OF_Append : sys::fs::OF_None);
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
      if (handlesSignals)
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
  // This comes first, since another output may take such a file's name.
  for (StringRef path : removals)
    if (std::error_code error = sys::fs::remove(path))
      return cannotWrite(path, error);
  for (const auto &[temporary, real] : renames)
    if (std::error_code error = sys::fs::rename(temporary, real))
      return cannotWrite(real, error);
  return Error::success();
}
