#include "copy.h"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#define HAS_STREAMING_STORES
#endif

namespace scoria {
namespace {

constexpr size_t pieceSize = size_t{128} << 10;
constexpr size_t minSharedSize = size_t{1} << 20;

// Copies with streaming stores where the processor and the alignment allow, and returns how many bytes that was.
size_t copyPastCaches([[maybe_unused]] std::byte* target, [[maybe_unused]] std::span<const std::byte> source) {
  size_t done = 0;
#ifdef HAS_STREAMING_STORES
  if (reinterpret_cast<uintptr_t>(target) % sizeof(__m128i) != 0) return 0;
  for (; done + sizeof(__m128i) <= source.size(); done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&source[done])));
  }
  _mm_sfence();
#endif
  return done;
}

}  // namespace

void copyBytes(ThreadPool& threadPool, std::byte* target, std::span<const std::byte> source, Reader reader) {
  if (source.size() < minSharedSize) {
    std::copy_n(source.data(), source.size(), target);
    return;
  }
  threadPool.share((source.size() + pieceSize - 1) / pieceSize, [&](size_t index) {
    const size_t start = index * pieceSize;
    const auto piece = source.subspan(start, std::min(pieceSize, source.size() - start));
    const size_t done = reader == Reader::Gpu ? copyPastCaches(target + start, piece) : 0;
    std::memcpy(target + start + done, piece.data() + done, piece.size() - done);
  });
}

}  // namespace scoria
