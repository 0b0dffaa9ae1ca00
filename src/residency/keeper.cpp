#include "residency/keeper.hpp"

#include "basics/hash.hpp"
#include "policy/gauge.hpp"
#include "routines/keeping.hpp"
#include "routines/overlap.hpp"
#include "routines/turning.hpp"

#include <cstring>

namespace breakeven::residency {
namespace {

double bytes_in(system::Span memory) { return static_cast<double>(memory.bytes()); }

/// Of the operand's own elements, which are all that the caller has lent.
std::uint64_t sample_of(const Call& call, Slot slot) {
  constexpr Index count = 64;
  const Access stored = as_stored(accesses(call)[slot], call[slot]);
  Hash hash;
  for (Index i = 0; i < count; ++i) {
    const Index col = i * stored.cols / count;
    const Range rows = rows_in(stored.part, stored.rows, col);
    const Index row = rows.begin + i * 37 % count * rows.size() / count;
    std::uint32_t word = 0;
    const std::byte* element = call[slot].at(row, col, call.scalar).data;
    std::memcpy(&word, element + element_bytes(real_type(call.scalar)) - sizeof word, sizeof word);
    hash.add(std::uint64_t{word});
  }
  return hash.value();
}

}  // namespace

system::Span span_of(const Call& call, Slot slot) {
  const Access stored = as_stored(accesses(call)[slot], call[slot]);
  const Runs runs(call[slot].data, stored.rows, stored.cols, call[slot].ld, call.scalar);
  return system::Span::of(call[slot].data, static_cast<std::size_t>(runs.end() - runs.first));
}

std::shared_ptr<Keeper::Entry> Keeper::entry_for(system::Span memory, const Terms& terms) {
  constexpr std::size_t most_entries = 64;
  for (const std::shared_ptr<Entry>& entry : entries_) {
    if (entry->watch && entry->watch->has_ended()) {
      end_version(*entry, terms.upload_bytes_per_second);
    }
  }
  auto found = std::ranges::find_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return entry->was_uploaded && entry->memory.contains(memory);
  });
  if (found == entries_.end()) {
    found = std::ranges::find(entries_, memory, &Entry::memory);
  }
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return *found;
  }
  auto fresh = std::make_shared<Entry>(Entry{memory});
  // A loop may make each step's matrix at a new address, and what the last one taught holds for it.
  const auto like = std::ranges::find_if(entries_, [&](const std::shared_ptr<Entry>& entry) {
    return entry->memory.bytes() == memory.bytes() && !entry->has_version();
  });
  if (like != entries_.end()) {
    fresh->policy = (*like)->policy.hand_on();
  }
  const auto unused = std::find_if(entries_.rbegin(), entries_.rend(),
                                   [](const auto& entry) { return !entry->has_version(); });
  if (entries_.size() >= most_entries && unused != entries_.rend()) {
    entries_.erase(std::prev(unused.base()));
  }
  return entries_.emplace_front(std::move(fresh));
}

void Keeper::begin_version(Entry& entry, const Terms& terms) {
  const double bytes = bytes_in(entry.memory);
  entry.is_promised = std::ranges::any_of(
      promises_, [&](system::Span promised) { return promised.contains(entry.memory); });
  if (!entry.is_promised) {
    if (terms.is_forced ? entry.uses == 0 : !entry.policy.is_worth_watching(bytes)) {
      return;
    }
    try {
      entry.watch = std::make_shared<system::Watch>(entry.memory, idle_);
    } catch (const system::CannotWatch& refusal) {
      entry.refusal = refusal.what();
      return end_version(entry, terms.upload_bytes_per_second);
    }
  }
  entry.refusal.clear();
  entry.policy.begin_version();
}

void Keeper::end_version(Entry& entry, double upload_bytes_per_second) {
  const double bytes = bytes_in(entry.memory);
  entry.policy.end_version(bytes, bytes / upload_bytes_per_second);
  entry.watch = nullptr;
  entry.copy = nullptr;
  entry.is_promised = entry.was_uploaded = false;
}

Keeper::Use Keeper::use_of(Slot slot, system::Span memory, const Terms& terms) {
  std::shared_ptr<Entry> entry = entry_for(memory, terms);
  while ((entry->watch && !entry->watch->is_unchanged(memory)) ||
         (entry->was_uploaded && !entry->copy->status().device)) {
    end_version(*entry, terms.upload_bytes_per_second);
    entry = entry_for(memory, terms);
  }
  const double bytes = bytes_in(entry->memory);
  if (terms.may_keep && bytes <= terms.most_bytes) {
    if (!entry->has_version()) {
      begin_version(*entry, terms);
    }
    if (entry->has_version() && !entry->copy &&
        (terms.is_forced ||
         entry->policy.is_worth_copying(bytes / terms.upload_bytes_per_second))) {
      entry->copy = std::make_shared<detail::Residence>(entry->memory, entry->watch);
    }
  }
  ++entry->uses;
  return {slot, bytes, entry, terms.may_keep ? entry->copy : nullptr, 1, entry->refusal};
}

std::vector<Keeper::Use> Keeper::attach(Call& call, const Terms& terms) {
  std::vector<Use> uses;
  for (const Slot slot : {Slot::a, Slot::b}) {
    if (!may_keep(call, slot)) {
      continue;
    }
    const system::Span memory = span_of(call, slot);
    const std::lock_guard lock(mutex_);
    if (uses.empty() || span_of(call, uses.back().slot) != memory) {
      Use& use = uses.emplace_back(use_of(slot, memory, terms));
      if (terms.counts_repeats) {
        const std::uint64_t sample = use.entry->memory == memory ? sample_of(call, slot) : 0;
        const bool is_same = sample == 0 || std::exchange(use.entry->sample, sample) == sample;
        use.repeats = use.entry->repeats = is_same ? use.entry->repeats + 1 : 1;
      }
    }
    // A device reads an element only at a multiple of its size, and the copy begins at one.
    const Use& use = uses.back();
    if ((memory.begin - use.entry->memory.begin) % element_bytes(call.scalar) == 0) {
      call[slot].residence = use.copy.get();
    }
  }
  return uses;
}

void Keeper::pass_up(const Use& use, const Terms& terms, double gain_seconds) {
  const std::lock_guard lock(mutex_);
  use.entry->policy.pass_up(gain_seconds, use.bytes / terms.upload_bytes_per_second);
}

void Keeper::settle(const Use& use, const Terms& terms, bool ran_on_device, bool is_awaited) {
  const std::lock_guard lock(mutex_);
  Entry& entry = *use.entry;
  if (entry.copy != use.copy) {
    return;
  }
  if (use.copy->status().device) {
    entry.was_uploaded = true;
    if (ran_on_device) {
      entry.policy.note_served();
    }
  } else if (!is_awaited) {
    end_version(entry, terms.upload_bytes_per_second);
  }
}

void Keeper::promise(system::Span memory) {
  const std::lock_guard lock(mutex_);
  promises_.push_back(memory);
}

bool Keeper::end_promise(system::Span memory) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(promises_, memory);
  if (found == promises_.end()) {
    return false;
  }
  promises_.erase(found);
  for (const std::shared_ptr<Entry>& entry : entries_) {
    if (entry->is_promised && std::ranges::none_of(promises_, [&](system::Span promised) {
          return promised.contains(entry->memory);
        })) {
      end_version(*entry, Gauge{}.link_bytes_per_second);
    }
  }
  return true;
}

}  // namespace breakeven::residency
