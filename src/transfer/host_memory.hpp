#pragma once

#include <cstddef>

namespace breakeven::transfer {

/// memcpy with stores that bypass the cache, where the processor has them. They spare the read of
/// each destination line, which matters where the host's memory, not the link, is the limit.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes);

/// Whether a range seems never to have been written, judging by one page in its middle.
bool is_untouched(const std::byte* data, std::size_t bytes);

/// Faults in a range's pages in one call, if the kernel can. Their contents do not change.
/// It does not ask for huge pages: that advice cannot be taken back, and splits the caller's
/// mapping, so that its own mremap() would fail.
void fault_in(std::byte* data, std::size_t bytes);

}  // namespace breakeven::transfer
