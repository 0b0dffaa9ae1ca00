#include "diagnosis/parts.hpp"

namespace breakeven::diagnosis {
namespace {

Buffer shared_buffer(device::Instruments& owner, std::size_t bytes) {
  return {owner.allocate_shared(bytes), [&owner](std::byte* data) { owner.release_shared(data); }};
}

}  // namespace

void probe_peer(Rig& rig, int index, device::Device& peer, DeviceProbe& result) {
  const auto near = rig.device().make_instruments();
  const auto far = peer.make_instruments();
  const bool direct = near->connect(*far) && far->connect(*near);
  const Buffer source = shared_buffer(*near, rig.bytes());
  const Buffer sink = shared_buffer(*far, rig.bytes());
  const auto peer_stream = peer.make_stream();
  rig.wall_seconds(
      [&] { rig.stream().duplicate(one_run(source.get(), rig.device_source(), rig.bytes())); });
  const Move move = [&](std::size_t offset, std::size_t bytes) {
    near->copy_to_peer(rig.stream(), *far, sink.get() + offset, source.get() + offset, bytes);
  };
  const Path path{"peer", {{sink.get(), peer_stream.get()}}, move, direct};
  result.peers.push_back({index, direct, rig.measure(path, rig.bytes())});
}

}  // namespace breakeven::diagnosis
