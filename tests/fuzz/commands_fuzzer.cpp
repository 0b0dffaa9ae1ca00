// A libFuzzer target for what a client writes in the server's rings. A command is refused as
// Malformed, or is one that encode() could have made and whose memory is known. scripts/fuzz builds
// and runs it.
#include "remote/footprint.hpp"

#include <cstdlib>

namespace {

using namespace breakeven::remote;

/// Few random words are valid, so the input is a kind of command and changes to a blank one. Each
/// is a byte for the place, a byte for the value, and a byte to shift that by.
Words words_from(const std::uint8_t* data, std::size_t size) {
  const std::uint64_t kind = size > 0 ? data[0] : 0;
  Words words{};
  for (const Command& blank : {Command(Assess{}), Command(SizeWorkspace{}), Command(Launch{}),
                               Command(CopyMatrix{}), Command(AddMirror{}), Command(Allocate{})}) {
    words = blank.index() == kind ? encode(blank) : words;
  }
  words[0] = kind;
  for (std::size_t i = 1; i + 2 < size; i += 3) {
    const std::uint64_t value = std::uint64_t{data[i + 1]} << (data[i + 2] % 64U);
    words.at(data[i] % words.size()) = data[i + 2] < 192 ? value : ~value;
  }
  return words;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const Command command = decode(words_from(data, size));
  const Words words = encode(command);
  bool is_sound = encode(decode(words)) == words;
  for_each_extent(command, [&](const Extent& extent) { is_sound = is_sound && extent.bytes > 0; });
  if (!is_sound) {
    std::abort();
  }
  return 0;
} catch (const Malformed&) {
  return 0;
}
