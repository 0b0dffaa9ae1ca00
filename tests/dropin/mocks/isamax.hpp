#pragma once

/// The body of a mock's isamax, from which the drop-in learns the width of its integers.
template <class Integer>
Integer index_of_largest(Integer n, const float* x, Integer stride) {
  Integer largest = n > 0 ? 1 : 0;
  for (Integer i = 1; i < n; ++i) {
    const float value = x[i * stride];
    const float best = x[(largest - 1) * stride];
    largest = value * value > best * best ? i + 1 : largest;
  }
  return largest;
}
