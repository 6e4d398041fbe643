//===- Processor.cpp - The control processor of a deployed program --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// LLVM's code generators derive little from a triple: that is the work of a
// compiler's driver. Left alone, they take the hard-float arm-linux-gnueabihf
// for a processor without floats, and riscv64-linux-gnu for a bare rv64i.

#include "Processor.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/RISCVISAInfo.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;
using npu::DeploymentOptions;

template <typename... Args>
static Error refuse(const char *format, Args &&...args) {
  return createStringError(formatv(format, std::forward<Args>(args)...));
}

namespace {
/// What the user asked for, which `complete` turns into what LLVM needs.
class Processor {
public:
  Processor(const Target &target, Triple triple,
            const DeploymentOptions &options)
      : target(target), triple(std::move(triple)), name(this->triple.str()),
        cpu(options.cpu),
        given(SubtargetFeatures(options.features).getFeatures()) {
    settings.AllowFPOpFusion = FPOpFusion::Strict;
  }

  Error complete();
  std::unique_ptr<TargetMachine> createMachine() const {
    return std::unique_ptr<TargetMachine>(target.createTargetMachine(
        triple, cpu, features.getString(), settings, Reloc::PIC_));
  }

private:
  Error checkNames() const;
  Error completeArm();
  Error completeRiscV();
  Error completeX86();

  std::unique_ptr<MCSubtargetInfo> getInfo() const {
    return std::unique_ptr<MCSubtargetInfo>(
        target.createMCSubtargetInfo(triple, cpu, features.getString()));
  }
  bool has(StringRef feature) const {
    return getInfo()->checkFeatures(feature);
  }

  const Target &target;
  Triple triple;
  /// The triple before the CPU has refined it, for messages.
  std::string name;
  std::string cpu;
  std::vector<std::string> given;
  /// Where two of them disagree, the later one holds.
  SubtargetFeatures features;
  TargetOptions settings;
};
} // namespace

/// LLVM would only warn, on the standard error, of a name that it lacks.
Error Processor::checkNames() const {
  std::unique_ptr<MCSubtargetInfo> info(
      target.createMCSubtargetInfo(triple, "", ""));
  if (!cpu.empty() &&
      (!info->isCPUStringValid(cpu) ||
       (triple.isRISCV() && !RISCV::parseCPU(cpu, triple.isRISCV64()))))
    return refuse("'{0}' is no processor of {1}; 'llc -mcpu=help' lists them",
                  cpu, name);
  for (StringRef feature : given)
    if (!SubtargetFeatures::hasFlag(feature) ||
        none_of(info->getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &known) {
                  return feature.drop_front() == known.Key;
                }))
      return refuse("'{0}' is no feature of {1}; write it as in +avx2", feature,
                    name);
  return Error::success();
}

Error Processor::completeArm() {
  bool namesCpu = !cpu.empty() && cpu != "generic";
  if (!namesCpu)
    cpu = ARM::getARMCPUForArch(triple);
  ARM::ArchKind arch = cpu == "generic" ? ARM::parseArch(triple.getArchName())
                                        : ARM::parseCPUArch(cpu);
  if (arch == ARM::ArchKind::INVALID)
    return refuse("the architecture of {0} is not known; name a processor, as "
                  "in --cpu=cortex-m4",
                  name);
  StringRef archName = ARM::getArchName(arch);
  bool isThumb = triple.isThumb() || triple.isOSWindows() ||
                 ARM::parseArchProfile(archName) == ARM::ProfileKind::M;
  triple.setArchName(
      ((isThumb ? "thumb" : "arm") + ARM::getSubArch(arch)).str());

  // Firmware with the soft-float ABI may never turn its FPU on, so the code
  // uses none unless the features name it. Android always has one.
  bool isHard = triple.isHardFloatABI() || triple.isOSWindows() ||
                triple.isWatchABI() || triple.isOSFuchsia();
  bool usesFpu = isHard || triple.isAndroid();
  std::vector<StringRef> defaults;
  ARM::getFPUFeatures(usesFpu ? ARM::getDefaultFPU(cpu, arch) : ARM::FK_NONE,
                      defaults);
  if (!usesFpu)
    defaults.push_back("-fpregs");
  if (!namesCpu)
    defaults.push_back("-d32");
  if (ARM::parseArchVersion(archName) < 7 ||
      arch == ARM::ArchKind::ARMV8MBaseline)
    defaults.push_back("+strict-align");
  for (StringRef feature : defaults)
    features.AddFeature(feature);
  features.addFeaturesVector(given);
  // These vector units flush denormals to zero, whatever the FPU's mode is.
  features.AddFeature("-neon");
  features.AddFeature("-mve.fp");

  bool hasFpu = has("+vfp2sp,-soft-float");
  if (isHard && !hasFpu)
    return refuse("{0} passes floats in the registers of an FPU, but '{1}' has "
                  "none with these features; "
                  "name a processor that has one with --cpu, or take the "
                  "triple without 'hf'",
                  name, cpu);
  if (isHard && isThumb && !has("+thumb2"))
    return refuse("the Thumb instructions of '{0}' cannot reach its FPU; take "
                  "a triple that starts with 'arm'",
                  cpu);
  if (!hasFpu)
    features.AddFeature("+soft-float");
  settings.FloatABIType = isHard ? FloatABI::Hard : FloatABI::Soft;
  return Error::success();
}

Error Processor::completeRiscV() {
  if (cpu.empty()) {
    cpu = triple.isRISCV64() ? "generic-rv64" : "generic-rv32";
    // To add an extension and then remove it would leave those that it implies.
    for (char extension : StringRef(triple.isOSUnknown() ? "mac" : "mafdc"))
      if (!is_contained(given, std::string{'-', extension}))
        features.AddFeature(std::string{'+', extension});
  }
  features.addFeaturesVector(given);
  if (has("+64bit") != triple.isRISCV64() ||
      has("+32bit") == triple.isRISCV64())
    return refuse("the features change the width of {0}; take the triple of "
                  "the other width",
                  name);

  std::unique_ptr<MCSubtargetInfo> info = getInfo();
  std::vector<std::string> enabled;
  for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
    if (info->hasFeature(feature.Value))
      enabled.push_back(std::string("+") + feature.Key);
  // The embedded base stands in for the usual one.
  if (is_contained(enabled, "+e"))
    erase(enabled, "+i");
  Expected<std::unique_ptr<RISCVISAInfo>> isa =
      RISCVISAInfo::parseFeatures(triple.getArchPointerBitWidth(), enabled);
  if (!isa)
    return refuse("no processor of {0} has these features: {1}", name,
                  toString(isa.takeError()));
  settings.MCOptions.ABIName = (*isa)->computeDefaultABI();
  return Error::success();
}

Error Processor::completeX86() {
  if (cpu.empty())
    cpu = triple.isX86_64() ? "x86-64" : "pentium4";
  features.addFeaturesVector(given);
  if (triple.isX86_64() && !has("+64bit"))
    return refuse("'{0}' runs no 64-bit code; name another processor, or take "
                  "the triple i686-linux-gnu",
                  cpu);
  if (!has("+sse2,-soft-float"))
    return refuse("without SSE2, '{0}' would round floats differently; name a "
                  "processor and features that have it",
                  cpu);
  return Error::success();
}

Error Processor::complete() {
  bool isNative = cpu == "native";
  if (isNative)
    cpu = sys::getHostCPUName();
  if (Error error = checkNames())
    return error;
  if (isNative)
    for (const auto &[feature, isPresent] : sys::getHostCPUFeatures())
      features.AddFeature(feature, isPresent);

  if (npu::isArm32(triple))
    return completeArm();
  if (triple.isRISCV())
    return completeRiscV();
  if (triple.isX86())
    return completeX86();
  features.addFeaturesVector(given);
  if (triple.isAArch64() && !has("+fp-armv8"))
    return refuse("{0} passes floats in the registers of an FPU; leave "
                  "'fp-armv8' among the features",
                  name);
  if (!triple.isAArch64() &&
      triple.getArch() != Triple(sys::getProcessTriple()).getArch())
    return refuse("the float ABI of {0} is not known to npu-compile; take a "
                  "triple of Arm, RISC-V or x86",
                  name);
  return Error::success();
}

Expected<std::unique_ptr<TargetMachine>>
npu::createTargetMachine(const DeploymentOptions &options) {
  [[maybe_unused]] static const bool initialized = [] {
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    return true;
  }();
  Triple triple(Triple::normalize(
      options.triple.empty() ? sys::getProcessTriple() : options.triple));
  std::string problem;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target || !triple.isLittleEndian() || triple.isArch16Bit())
    return refuse("'{0}' is no triple of a little-endian processor of 32 or 64 "
                  "bits, such as aarch64-linux-gnu",
                  options.triple);
  Processor processor(*target, triple, options);
  if (Error error = processor.complete())
    return error;
  return processor.createMachine();
}
