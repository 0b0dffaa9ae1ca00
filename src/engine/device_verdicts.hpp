#pragma once

#include "engine/engine.hpp"

// What the profile says of whether a device works.
namespace breakeven::engine {

/// The entry in `known` of a device that has started, or a new one, as of a device that works.
DeviceProfile working_entry(const Engine& engine, const Profile& known,
                            const fleet::DeviceSlot& slot);

/// For a slot that has found nothing to start.
DeviceProfile absence_entry(const Engine& engine, const fleet::DeviceSlot& slot);

/// Saves how a start has gone, where that is news.
void note_start(Engine& engine, const fleet::DeviceSlot& slot);

/// Takes a device out of use, in later runs too.
void retire_and_note(Engine& engine, const fleet::DeviceSlot& slot, const std::string& failure);

}  // namespace breakeven::engine
