#include "copy_pool.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace scoria {
namespace {

constexpr size_t pieceSize = size_t{128} << 10;
constexpr size_t minSharedSize = size_t{1} << 20;
// An upload comes as a run of strips, and waking a thread for each would cost as much as its copy.
constexpr std::chrono::microseconds lingerTime{200};

}  // namespace

CopyPool::~CopyPool() {
  stopping_ = true;
  round_++;
  round_.notify_all();
  for (auto& helper : helpers_) helper.join();
}

void CopyPool::copy(std::byte* target, const std::byte* source, size_t size) {
  if (size < minSharedSize) {
    std::copy_n(source, size, target);
    return;
  }
  while (helpers_.size() < helperCount_) helpers_.emplace_back([this] { help(); });
  target_ = target;
  source_ = source;
  size_ = size;
  const auto pieces = static_cast<int>((size + pieceSize - 1) / pieceSize);
  unfinished_ = pieces;
  unclaimed_ = pieces;
  round_++;
  round_.notify_all();
  copyPieces();
  while (unfinished_ > 0) std::this_thread::yield();
}

void CopyPool::copyPieces() {
  for (int left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    const size_t offset = (left - 1) * pieceSize;
    std::memcpy(target_ + offset, source_ + offset, std::min(pieceSize, size_ - offset));
    unfinished_--;
    left = unclaimed_;
  }
}

void CopyPool::help() {
  for (int seen = round_; !stopping_; seen = round_) {
    copyPieces();
    const auto deadline = std::chrono::steady_clock::now() + lingerTime;
    while (round_ == seen && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    round_.wait(seen);
  }
}

}  // namespace scoria
