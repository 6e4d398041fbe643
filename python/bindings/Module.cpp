//===- Module.cpp - The extension module npu._core ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interrupts.h"
#include "NpuRunMain.h"
#include "OutputFiles.h"
#include "Program.h"
#include "Progress.h"

#include "npu/Compiler/Session.h"
#include "npu/Transforms/TargetFile.h"

#include "mlir/Bytecode/BytecodeReader.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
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
  // nanobind's constructor would hide a `MemoryError`.
  PyObject *bytes = PyBytes_FromStringAndSize(text.data(), text.size());
  if (!bytes)
    throw nb::python_error();
  return nb::steal<nb::bytes>(bytes);
}

static void require(llvm::Error error) {
  if (error)
    throw Error(llvm::json::fixUTF8(llvm::toString(std::move(error))));
}

static Target require(llvm::Expected<Target> target) {
  require(target.takeError());
  return *target;
}

using Shapes = std::vector<std::vector<int64_t>>;
/// A target crosses between processes as JSON.
using TargetText = std::optional<std::string>;

static std::optional<Target> readTarget(const TargetText &text) {
  return text.transform([](const std::string &json) {
    return require(parseTarget(json, "custom"));
  });
}

static std::string toJson(const Target &target) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os);
  writeTarget(json, target);
  return text;
}

/// Takes the keys of the package's `Schedule`.
static void setSchedule(PipelineOptions &options, const nb::kwargs &schedule) {
  options.tile = nb::cast<std::string>(schedule["tile"]);
  options.layout = nb::cast<std::string>(schedule["layout"]);
  options.remarks = nb::cast<bool>(schedule["remarks"]);
  options.buffers = nb::cast<unsigned>(schedule["buffers"]);
  options.maxChain = nb::cast<unsigned>(schedule["max_chain"]);
  options.fuse = nb::cast<bool>(schedule["fuse"]);
  options.hostFallback = nb::cast<bool>(schedule["host_fallback"]);
}

template <typename Work>
static auto withoutGil(Work work) {
  nb::gil_scoped_release release;
  return work();
}

static nb::tuple compile(Program &program, const Shapes &shapes,
                         const TargetText &target, const std::string &entry,
                         bool timingOnly, const nb::kwargs &schedule) {
  PipelineOptions options;
  options.inputShapes = llvm::map_to_vector(shapes, formatShape);
  options.entry = entry;
  setSchedule(options, schedule);
  Compiled compiled = withoutGil([&] {
    return program.compile(readTarget(target), options, !timingOnly);
  });
  return nb::make_tuple(compiled.messages, toBytes(compiled.module),
                        toBytes(compiled.object));
}

static std::string timeProgram(Program &program, const TargetText &target,
                               const std::string &entry,
                               const nb::kwargs &schedule) {
  PipelineOptions options;
  options.entry = entry;
  setSchedule(options, schedule);
  return withoutGil([&] { return program.time(readTarget(target), options); });
}

static nb::tuple prepareProgram(Program &program, const Shapes &shapes,
                                const TargetText &target,
                                const std::string &entry) {
  PipelineOptions options;
  options.inputShapes = llvm::map_to_vector(shapes, formatShape);
  options.entry = entry;
  auto [bytecode, chosen] =
      withoutGil([&] { return program.prepare(readTarget(target), options); });
  return nb::make_tuple(toJson(chosen), toBytes(bytecode));
}

static void loadExecutable(nb::pointer_and_handle<Executable> self,
                           const nb::bytes &module, const nb::bytes &object,
                           const std::string &entry, const nb::bytes &name,
                           const nb::bytes &source) {
  llvm::MemoryBufferRef text(toStringRef(source), toStringRef(name));
  if (!mlir::isBytecode(text))
    nb::setattr(self.h, "_source", source);
  withoutGil([&, module = toStringRef(module), object = toStringRef(object)] {
    new (self.p) Executable(module, object, entry, text);
  });
}

/// Binds a method of an executable that returns text, and can be interrupted.
template <auto Method, typename... Arguments>
static nb::bytes print(Executable &executable, Arguments... arguments) {
  std::string text;
  runInterruptibly([&](const std::stop_token &stop) {
    text = (executable.*Method)(arguments..., stop);
  });
  return toBytes(text);
}

/// Returns the bits of a DLPack array of bf16, or None for any other object.
static nb::object copyBfloat16(nb::handle source) {
  constexpr nb::dlpack::dtype kBfloat16 = {
      uint8_t(nb::dlpack::dtype_code::Bfloat), 16, 1};
  nb::ndarray<nb::ro, nb::device::cpu> array;
  if (!nb::try_cast(source, array) || array.dtype() != kBfloat16)
    return nb::none();
  llvm::SmallVector<size_t> shape(array.shape_ptr(),
                                  array.shape_ptr() + array.ndim());
  return nb::ndarray<nb::numpy, const uint16_t>(
             static_cast<const uint16_t *>(array.data()), shape.size(),
             shape.data(), nb::handle(), array.stride_ptr())
      .cast(nb::rv_policy::copy);
}

/// Takes the path and the contents of each.
static void
writeFiles(const std::vector<std::pair<nb::bytes, nb::bytes>> &contents) {
  OutputFiles files;
  for (const auto &[path, bytes] : contents)
    files.add(toStringRef(path), [text = toStringRef(bytes)](
                                     llvm::raw_ostream &os) { os << text; });
  require(files.write(/*handlesSignals=*/false));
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
  auto work = [&](const std::stop_token &stop) {
    tensors = executable.run(bytes, stop);
  };
  if (executable.isQuick())
    withoutGil([&] { work({}); });
  else
    runInterruptibly(work);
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
  exitWithoutMemory(EXIT_FAILURE, /*prints=*/true);
  using Converted = std::optional<std::pair<nb::bytes, Shapes>>;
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
      if (error.matches(PyExc_MemoryError))
        return llvm::createStringError(kOutOfMemory);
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

  m.attr("OUT_OF_MEMORY") = kOutOfMemory;
  throwWithoutMemory();
  nb::register_exception_translator(
      [](const std::exception_ptr &exception, void *type) {
        try {
          std::rethrow_exception(exception);
        } catch (const std::bad_alloc &) {
          PyErr_SetString(static_cast<PyObject *>(type), kOutOfMemory);
        }
      },
      error.ptr());

  nb::class_<Target>(m, "Target")
      .def_static("load",
                  [](const nb::bytes &nameOrPath) {
                    return require(loadTarget(toStringRef(nameOrPath)));
                  })
      .def_static("parse",
                  [](const std::string &json) { return *readTarget(json); })
      .def("to_json", toJson);

  nb::class_<Executable>(m, "Executable", nb::dynamic_attr())
      .def("__init__", loadExecutable)
      .def_ro("argument_types", &Executable::argumentTypes)
      .def_ro("result_types", &Executable::resultTypes)
      .def("run", run)
      .def("report", print<&Executable::getReport, double>)
      .def("page", print<&Executable::getPage, double>)
      .def("trace", print<&Executable::getTrace>);

  nb::class_<Program>(m, "Program")
      .def("__init__",
           [](Program *self, const nb::bytes &source, const nb::bytes &name) {
             llvm::StringRef contents = toStringRef(source),
                             place = toStringRef(name);
             nb::gil_scoped_release release;
             new (self) Program(contents, place);
           })
      .def("arguments", &Program::getArguments, "entry"_a, WithoutGil())
      .def("take_resources", &Program::takeResources, WithoutGil())
      .def("bytecode",
           [](Program &program) { return toBytes(program.getBytecode()); })
      .def("prepare", prepareProgram, "shapes"_a, "target"_a.none(), "entry"_a)
      .def("compile", compile, "shapes"_a, "target"_a.none(), "entry"_a,
           "timing_only"_a, "schedule"_a)
      .def("time", timeProgram, "target"_a.none(), "entry"_a, "schedule"_a);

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

  m.def("exit_without_memory",
        [](int status) { exitWithoutMemory(status, /*prints=*/false); });
  m.def("copy_bfloat16", copyBfloat16);
  m.def("check_paths", checkPaths);
  m.def("write_files", writeFiles);
  m.def("run_main", runMain);
}
