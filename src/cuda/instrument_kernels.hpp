#pragma once

namespace breakeven::cuda {

/// The kernels behind device::Instruments. They are PTX, which the driver compiles for whichever
/// card it has, so the build needs neither nvcc nor a list of architectures.
inline constexpr const char* instrument_kernels = R"(
.version 6.0
.target sm_50
.address_size 64

// while (*flag == 0 && now() < start + nanoseconds) {}
.visible .entry hold(.param .u64 flag, .param .u64 nanoseconds) {
  .reg .pred %waits;
  .reg .b32 %value;
  .reg .b64 %address, %now, %end;
  ld.param.u64 %address, [flag];
  cvta.to.global.u64 %address, %address;
  ld.param.u64 %end, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %end, %end, %now;
POLL:
  ld.volatile.global.u32 %value, [%address];
  mov.u64 %now, %globaltimer;
  setp.eq.u32 %waits, %value, 0;
  setp.lt.and.u64 %waits, %now, %end, %waits;
  @%waits bra POLL;
  ret;
}

// Each thread copies 16 bytes.
.visible .entry copy(.param .u64 target, .param .u64 source, .param .u64 bytes) {
  .reg .pred %beyond;
  .reg .b32 %block, %width, %thread;
  .reg .b64 %to, %from, %size, %offset, %own, %low, %high;
  ld.param.u64 %to, [target];
  ld.param.u64 %from, [source];
  ld.param.u64 %size, [bytes];
  cvta.to.global.u64 %to, %to;
  cvta.to.global.u64 %from, %from;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %own, %thread;
  mad.wide.u32 %offset, %block, %width, %own;
  shl.b64 %offset, %offset, 4;
  setp.ge.u64 %beyond, %offset, %size;
  @%beyond bra DONE;
  add.u64 %from, %from, %offset;
  add.u64 %to, %to, %offset;
  ld.global.v2.u64 {%low, %high}, [%from];
  st.global.v2.u64 [%to], {%low, %high};
DONE:
  ret;
}

// do { *offset = *(table + (*offset & mask)); } while (--steps != 0);
.visible .entry chase(.param .u64 table, .param .u64 mask, .param .u64 offset, .param .u64 steps) {
  .reg .pred %more;
  .reg .b64 %base, %bits, %cell, %at, %left;
  ld.param.u64 %base, [table];
  ld.param.u64 %bits, [mask];
  ld.param.u64 %cell, [offset];
  ld.param.u64 %left, [steps];
  cvta.to.global.u64 %base, %base;
  cvta.to.global.u64 %cell, %cell;
  ld.volatile.global.u64 %at, [%cell];
STEP:
  and.b64 %at, %at, %bits;
  add.u64 %at, %at, %base;
  ld.volatile.global.u64 %at, [%at];
  sub.u64 %left, %left, 1;
  setp.ne.u64 %more, %left, 0;
  @%more bra STEP;
  st.volatile.global.u64 [%cell], %at;
  ret;
}
)";

}  // namespace breakeven::cuda
