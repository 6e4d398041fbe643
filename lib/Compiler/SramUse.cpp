//===- SramUse.cpp - What SRAM holds, and when ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SramUse.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace npu;

namespace {
/// Takes the accesses of a run in program order.
class SramTracker {
public:
  void read(int64_t begin, int64_t end, Span span);
  void write(SramTile tile, bool hasGaps);
  std::vector<SramTile> finish() &&;

private:
  struct Resident {
    SramTile tile;
    bool isRead = false;
  };
  /// By first address. They do not overlap.
  using Residents = std::map<int64_t, Resident>;

  /// Returns the first resident that ends after `address`.
  Residents::iterator findFrom(int64_t address);
  /// Ends the part of a resident that `tile` overwrites, and keeps the rest.
  void evict(Residents::iterator resident, const SramTile &tile);
  void retire(const SramTile &tile) {
    if (tile.span.start < tile.span.end)
      retired.push_back(tile);
  }

  Residents residents;
  std::vector<SramTile> retired;
};
} // namespace

SramTracker::Residents::iterator SramTracker::findFrom(int64_t address) {
  auto next = residents.upper_bound(address);
  if (next != residents.begin() && std::prev(next)->second.tile.end > address)
    --next;
  return next;
}

void SramTracker::read(int64_t begin, int64_t end, Span span) {
  for (auto it = findFrom(begin); it != residents.end() && it->first < end;
       ++it) {
    Resident &resident = it->second;
    resident.tile.span.end = std::max(resident.tile.span.end, span.end);
    resident.isRead = true;
  }
}

void SramTracker::evict(Residents::iterator resident, const SramTile &tile) {
  Resident below = resident->second, above = below;
  SramTile old = below.tile;
  residents.erase(resident);
  below.tile.end = tile.begin;
  above.tile.begin = tile.end;
  for (const Resident &rest : {below, above})
    if (rest.tile.begin < rest.tile.end)
      residents.emplace(rest.tile.begin, rest);
  old.begin = std::max(old.begin, tile.begin);
  old.end = std::min(old.end, tile.end);
  old.span.end = std::min(old.span.end, tile.span.start);
  retire(old);
}

void SramTracker::write(SramTile tile, bool hasGaps) {
  // A command adds to what its own layer began if that is still in use, as a
  // partial sum is, or if it is yet to be read and may lie in the gaps.
  auto addsTo = [&](const Resident &old) {
    return old.tile.layer == tile.layer && old.tile.contents == tile.contents &&
           (old.tile.span.end > tile.span.start || (hasGaps && !old.isRead));
  };
  for (auto it = findFrom(tile.begin);
       it != residents.end() && it->first < tile.end;) {
    auto current = it++;
    SramTile &old = current->second.tile;
    if (addsTo(current->second)) {
      old.span.end = std::max(old.span.end, tile.span.end);
      continue;
    }
    // Commands that share only gaps may run in any order.
    tile.span.start = std::max(tile.span.start, old.span.start);
    evict(current, tile);
  }

  for (int64_t address = tile.begin; address < tile.end;) {
    auto next = findFrom(address);
    bool isLast = next == residents.end() || next->first >= tile.end;
    SramTile piece = tile;
    piece.begin = address;
    piece.end = isLast ? tile.end : next->first;
    if (piece.begin < piece.end)
      residents.emplace(address, Resident{piece});
    address = isLast ? tile.end : next->second.tile.end;
  }
}

std::vector<SramTile> SramTracker::finish() && {
  for (const Resident &resident : llvm::make_second_range(residents))
    retire(resident.tile);
  return std::move(retired);
}

std::vector<SramTile> npu::findSramTiles(const Timeline &timeline) {
  SramTracker tracker;
  std::vector<Access> accesses;
  for (const Event &event : timeline.events) {
    accesses.clear();
    SramTile::Contents contents = SramTile::Contents::Loaded;
    if (event.isTransfer()) {
      const npu_descriptor &descriptor = timeline.descriptors[event.command];
      appendAccesses(descriptor, accesses);
      if (descriptor.dram_buffer == NPU_BUFFER_CONSTANTS)
        contents = SramTile::Contents::Constant;
    } else if (event.kind == Event::Kind::Matrix) {
      appendAccesses(timeline.matrixCommands[event.command], accesses);
      contents = SramTile::Contents::MatrixResult;
    } else if (event.kind == Event::Kind::Vector) {
      appendAccesses(timeline.vectorCommands[event.command], accesses);
      contents = SramTile::Contents::VectorResult;
    }

    for (const Access &access : accesses) {
      if (access.memory != Access::kSram)
        continue;
      const StridedRegion &region = access.region;
      int64_t begin = region.address, end = region.getEnd();
      if (access.isWrite)
        tracker.write({begin, end, event.span, event.header.layer, contents},
                      region.getNumElements() * region.elementBytes <
                          end - begin);
      else
        tracker.read(begin, end, event.span);
    }
  }
  return std::move(tracker).finish();
}
