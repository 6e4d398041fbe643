//===- Allocator.cpp - Gives buffers their addresses ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Allocator.h"

#include "npu/Machine/Arithmetic.h"

#include <algorithm>
#include <limits>
#include <map>

using namespace npu;

namespace {
struct Gap {
  int64_t begin;
  int64_t end;
};
using Buffers = std::vector<Allocation *>;

/// For each address, the last step at which it was in use.
class History {
public:
  void record(const Allocation &buffer) {
    int64_t begin = *buffer.address, end = begin + buffer.sizeBytes;
    steps.emplace(end, std::prev(steps.upper_bound(end))->second);
    steps.erase(steps.lower_bound(begin), steps.lower_bound(end));
    if (begin < end)
      steps[begin] = buffer.last;
  }

  int64_t getLastUse(int64_t begin, int64_t end) const {
    int64_t last = -1;
    for (auto it = std::prev(steps.upper_bound(begin));
         it != steps.end() && it->first < end; ++it)
      last = std::max(last, it->second);
    return last;
  }

  /// The step from each key up to the next.
  std::map<int64_t, int64_t> steps = {{0, -1}};
};
} // namespace

/// Buffers with equal keys keep the order in which the caller listed them.
template <typename KeyFn>
static void sortBy(Buffers &buffers, KeyFn getKey) {
  std::ranges::sort(buffers, [&](Allocation *lhs, Allocation *rhs) {
    return std::pair(getKey(*lhs), lhs) < std::pair(getKey(*rhs), rhs);
  });
}

/// Returns the aligned gaps between those of `taken` that live in [first,
/// last].
static std::vector<Gap> findGaps(Buffers taken, int64_t first, int64_t last,
                                 int64_t alignBytes, int64_t capacityBytes) {
  sortBy(taken, [](const Allocation &buffer) { return *buffer.address; });
  std::vector<Gap> gaps;
  int64_t begin = 0;
  for (const Allocation *buffer : taken) {
    if (buffer->last < first || buffer->first > last)
      continue;
    if (int64_t end = std::min(*buffer->address, capacityBytes); begin < end)
      gaps.push_back({begin, end});
    begin = std::max(begin,
                     roundUp(*buffer->address + buffer->sizeBytes, alignBytes));
  }
  if (begin <= capacityBytes)
    gaps.push_back({begin, capacityBytes});
  return gaps;
}

/// Splits `buffers` into those that have addresses and the rest, each by first
/// use.
static std::pair<Buffers, Buffers> partition(std::vector<Allocation> &buffers) {
  Buffers all, fixed, unplaced;
  for (Allocation &buffer : buffers)
    all.push_back(&buffer);
  sortBy(all, [](const Allocation &buffer) { return buffer.first; });
  for (Allocation *buffer : all)
    (buffer->address ? fixed : unplaced).push_back(buffer);
  return {fixed, unplaced};
}

/// Places `buffers`, in order of first use, as low as they go among `live`.
static void placeLowest(const Buffers &buffers, Buffers live,
                        int64_t alignBytes) {
  for (Allocation *buffer : buffers) {
    std::erase_if(live,
                  [&](auto *other) { return other->last < buffer->first; });
    for (const Gap &gap :
         findGaps(live, buffer->first, buffer->last, alignBytes,
                  std::numeric_limits<int64_t>::max())) {
      if (gap.end - gap.begin >= buffer->sizeBytes) {
        buffer->address = gap.begin;
        break;
      }
    }
    live.push_back(buffer);
  }
}

int64_t npu::allocateLowest(std::vector<Allocation> &buffers,
                            int64_t alignBytes) {
  auto [fixed, unplaced] = partition(buffers);
  placeLowest(unplaced, fixed, alignBytes);
  int64_t end = 0;
  for (const Allocation &buffer : buffers)
    end = std::max(end, *buffer.address + buffer.sizeBytes);
  return end;
}

/// Returns true if buffers of the decreasing `sizes` all fit in `gaps`.
static bool fitsFirst(const std::vector<int64_t> &sizes,
                      std::vector<Gap> gaps) {
  return std::ranges::all_of(sizes, [&](int64_t size) {
    auto gap = std::ranges::find_if(
        gaps, [&](Gap gap) { return gap.end - gap.begin >= size; });
    return gap != gaps.end() && (gap->begin += size, true);
  });
}

/// Places all of `buffers` side by side in `gaps`, if they fit.
static bool placeOldest(Buffers buffers, std::vector<Gap> gaps,
                        const History &history, int64_t alignBytes) {
  // Beyond this, weighing each place against the buffers to come is too slow.
  constexpr size_t kMaxBuffers = 256;
  std::vector<int64_t> remaining;
  for (const Allocation *buffer : buffers)
    remaining.push_back(roundUp(buffer->sizeBytes, alignBytes));
  std::ranges::sort(remaining, std::greater());
  if (buffers.size() > kMaxBuffers || !fitsFirst(remaining, gaps))
    return false;

  sortBy(buffers, [](const Allocation &buffer) {
    return std::pair(!buffer.isPrefetched, buffer.first);
  });
  for (Allocation *buffer : buffers) {
    int64_t size = roundUp(buffer->sizeBytes, alignBytes);
    remaining.erase(std::ranges::find(remaining, size));
    // By last use; then the ends of a gap, which leave it whole; then address.
    std::vector<std::tuple<int64_t, bool, int64_t, size_t>> places;
    for (size_t i = 0; i < gaps.size(); ++i) {
      auto [begin, end] = gaps[i];
      auto add = [&, begin = begin, end = end](int64_t address, bool isInside) {
        address = address / alignBytes * alignBytes;
        if (address >= begin && address + size <= end)
          places.emplace_back(history.getLastUse(address, address + size),
                              isInside, address, i);
      };
      add(begin, false);
      add(end - size, false);
      for (auto it = history.steps.upper_bound(begin);
           it != history.steps.end() && it->first < end; ++it)
        add(it->first + alignBytes - 1, true);
    }
    std::ranges::sort(places);
    for (auto [lastUse, isInside, address, index] : places) {
      std::vector<Gap> left = gaps;
      left.insert(left.begin() + index + 1, {address + size, gaps[index].end});
      left[index].end = address;
      if (fitsFirst(remaining, left)) {
        buffer->address = address;
        gaps = std::move(left);
        break;
      }
    }
    if (!buffer->address)
      return false;
  }
  return true;
}

std::optional<size_t> npu::allocateOldest(std::vector<Allocation> &buffers,
                                          int64_t alignBytes,
                                          int64_t capacityBytes) {
  auto [fixed, unplaced] = partition(buffers);
  History history;
  Buffers live;
  auto nextFixed = fixed.begin();
  for (auto begin = unplaced.begin(), end = begin; begin != unplaced.end();
       begin = end) {
    // A cluster: buffers that overlapping lifetimes link to each other.
    int64_t first = (*begin)->first, last = first;
    for (; end != unplaced.end() && (*end)->first <= last; ++end)
      last = std::max(last, (*end)->last);
    Buffers cluster(begin, end);

    for (; nextFixed != fixed.end() && (*nextFixed)->first <= last; ++nextFixed)
      live.push_back(*nextFixed);
    sortBy(live, [](const Allocation &buffer) { return buffer.last; });
    for (; !live.empty() && live.front()->last < first;
         live.erase(live.begin()))
      history.record(*live.front());

    if (!placeOldest(cluster,
                     findGaps(live, first, last, alignBytes, capacityBytes),
                     history, alignBytes)) {
      for (Allocation *buffer : cluster)
        buffer->address.reset();
      placeLowest(cluster, live, alignBytes);
    }
    live.insert(live.end(), cluster.begin(), cluster.end());
  }

  for (size_t i = 0; i < buffers.size(); ++i)
    if (*buffers[i].address + buffers[i].sizeBytes > capacityBytes)
      return i;
  return std::nullopt;
}
