//===- Module.cpp - The extension module npu._core ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"
#include "OutputFiles.h"
#include "Program.h"
#include "Progress.h"

#include "npu/Compiler/Session.h"
#include "npu/Transforms/TargetFile.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace npu;
using namespace npu::python;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

static llvm::StringRef toStringRef(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static nb::bytes toBytes(llvm::StringRef text) {
  return nb::bytes(text.data(), text.size());
}

static void require(llvm::Error error) {
  if (error)
    throw Error(llvm::json::fixUTF8(llvm::toString(std::move(error))));
}

static Target require(llvm::Expected<Target> target) {
  require(target.takeError());
  return *target;
}

static std::unique_ptr<Executable>
compile(Program &program, const std::vector<std::vector<int64_t>> &shapes,
        const std::optional<Target> &target, const std::string &entry,
        const std::string &tile, const std::string &layout, bool remarks,
        unsigned buffers, unsigned maxChain, bool fuse, bool hostFallback,
        bool timingOnly) {
  PipelineOptions options;
  options.inputShapes = llvm::map_to_vector(shapes, formatShape);
  options.entry = entry;
  options.tile = tile;
  options.layout = layout;
  options.remarks = remarks;
  options.buffers = buffers;
  options.maxChain = maxChain;
  options.fuse = fuse;
  options.hostFallback = hostFallback;
  return program.compile(target, options, !timingOnly);
}

static std::pair<nb::bytes, std::string>
prepareProgram(Program &program,
               const std::vector<std::vector<int64_t>> &shapes,
               const std::optional<Target> &target, const std::string &entry) {
  PipelineOptions options;
  options.inputShapes = llvm::map_to_vector(shapes, formatShape);
  options.entry = entry;
  auto [bytecode, keys] = [&] {
    nb::gil_scoped_release release;
    return program.prepare(target, options);
  }();
  return {toBytes(bytecode), keys};
}

/// Takes the path and the contents of each.
static void
writeFiles(const std::vector<std::pair<nb::bytes, nb::bytes>> &contents) {
  OutputFiles files;
  for (const auto &[path, bytes] : contents)
    files.add(toStringRef(path), [text = toStringRef(bytes)](
                                     llvm::raw_ostream &os) { os << text; });
  require(files.write());
}

static void checkPaths(const std::vector<nb::bytes> &outputs,
                       const std::vector<nb::bytes> &sources) {
  auto toString = [](const nb::bytes &path) { return toStringRef(path).str(); };
  require(OutputFiles::checkPaths(llvm::map_to_vector(outputs, toString),
                                  llvm::map_to_vector(sources, toString)));
}

/// Arrays cross as bytes, since the buffer protocol has no bf16. Each result
/// owns its tensor.
static nb::list
run(Executable &executable,
    const std::vector<nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>>
        &arguments) {
  auto bytes = llvm::map_to_vector(arguments, [](const auto &array) {
    return llvm::ArrayRef(reinterpret_cast<const char *>(array.data()),
                          array.size());
  });
  std::vector<Tensor> tensors;
  {
    nb::gil_scoped_release release;
    tensors = executable.run(bytes);
  }
  nb::list results;
  for (Tensor &tensor : tensors) {
    auto *owned = new Tensor(std::move(tensor));
    nb::capsule owner(
        owned, [](void *data) noexcept { delete static_cast<Tensor *>(data); });
    results.append(nb::ndarray<nb::numpy, uint8_t>(
        owned->getBytes().data(), {owned->getBytes().size()}, owner));
  }
  return results;
}

static int runMain(const std::vector<nb::bytes> &arguments,
                   const nb::callable &convert, const nb::callable &listParts) {
  using Converted =
      std::optional<std::pair<nb::bytes, std::vector<std::vector<int64_t>>>>;
  auto hook = [&](llvm::StringRef path, std::vector<std::string> &shapes)
      -> llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> {
    try {
      auto converted = nb::cast<Converted>(convert(toBytes(path), shapes));
      if (!converted)
        return nullptr;
      shapes.clear();
      llvm::append_range(shapes,
                         llvm::map_range(converted->second, formatShape));
      return copySource(toStringRef(converted->first), path);
    } catch (nb::python_error &error) {
      bool isExpected =
          error.matches(nb::module_::import_("npu._core").attr("Error"));
      return llvm::createStringError(isExpected ? nb::str(error.value()).c_str()
                                                : error.what());
    }
  };
  auto partsHook = [&](llvm::StringRef path) {
    std::vector<std::string> parts;
    for (nb::handle part : listParts(toBytes(path)))
      parts.push_back(toStringRef(nb::cast<nb::bytes>(part)).str());
    return parts;
  };
  return npuRunMain(llvm::map_to_vector(arguments,
                                        [](const nb::bytes &argument) {
                                          return argument.c_str();
                                        }),
                    hook, partsHook);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, m) {
  // A model may well live until the interpreter exits.
  nb::set_leak_warnings(false);

  nb::exception<Error> error(m, "Error");
  error.attr("__module__") = "npu";
  error.attr("__doc__") = "A model, an option or an input cannot be used.";

  nb::class_<Target>(m, "Target")
      .def_static("load",
                  [](const nb::bytes &nameOrPath) {
                    return require(loadTarget(toStringRef(nameOrPath)));
                  })
      .def_static("parse", [](const std::string &json) {
        return require(parseTarget(json, "custom"));
      });

  nb::class_<Executable>(m, "Executable")
      .def_ro("argument_types", &Executable::argumentTypes)
      .def_ro("result_types", &Executable::resultTypes)
      .def_ro("messages", &Executable::messages)
      .def("run", run)
      .def("report", &Executable::getReport, WithoutGil())
      .def("page", &Executable::getPage, WithoutGil())
      .def("trace", &Executable::getTrace, WithoutGil());

  nb::class_<Program>(m, "Program")
      .def("__init__",
           [](Program *self, const nb::bytes &source, const nb::bytes &name) {
             llvm::StringRef contents = toStringRef(source),
                             place = toStringRef(name);
             nb::gil_scoped_release release;
             new (self) Program(contents, place);
           })
      .def("arguments", &Program::getArguments, WithoutGil())
      .def("take_resources", &Program::takeResources, WithoutGil())
      .def("bytecode",
           [](Program &program) { return toBytes(program.getBytecode()); })
      .def("prepare", prepareProgram, "shapes"_a, "target"_a.none(), "entry"_a)
      .def("compile", compile, "shapes"_a, nb::kw_only(), "target"_a.none(),
           "entry"_a, "tile"_a, "layout"_a, "remarks"_a, "buffers"_a,
           "max_chain"_a, "fuse"_a, "host_fallback"_a, "timing_only"_a,
           WithoutGil());

  struct ProgressScope {
    double secondsSoFar;
    std::optional<Progress> progress = std::nullopt;
  };
  nb::class_<ProgressScope>(m, "Progress")
      .def(nb::init<double>())
      .def("__enter__",
           [](ProgressScope &self) {
             self.progress.emplace("compiling", self.secondsSoFar);
           })
      .def("__exit__", [](ProgressScope &self, const nb::args &) {
        self.progress.reset();
      });

  m.def("check_paths", checkPaths);
  m.def("write_files", writeFiles);
  m.def("run_main", runMain);
}
