#include "python/native/matmul.hpp"

#include "host/matrix.hpp"
#include "policy/tiling.hpp"
#include "python/native/dropin.hpp"
#include "python/native/gate.hpp"
#include "python/native/inquiry.hpp"
#include "python/native/pool.hpp"
#include "python/native/without_gil.hpp"
#include "routines/routines.hpp"

#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#include <numpy/ndarraytypes.h>
#include <numpy/ufuncobject.h>

namespace breakeven::python {
namespace {

dropin::Library* numpys_blas = nullptr;
std::array<PyUFuncGenericFunction, scalar_types.size()> originals{};

/// The products of one call of a loop.
struct Stack {
  ScalarType scalar;
  Index count;
  /// The first product's a, b and c, and the elements from each to the next product's.
  std::array<Strided, 3> first;
  std::array<Index, 3> strides;

  [[nodiscard]] std::array<Strided, 3> item(Index i) const {
    std::array<Strided, 3> operands = first;
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
      operands[slot].data =
          static_cast<std::byte*>(first[slot].data) + i * strides[slot] * element_bytes(scalar);
    }
    return operands;
  }
};

/// Moves a row-major operand's turning into its flag.
Transpose take_turn(Storage& storage) {
  return std::exchange(storage.turned, false) ? Transpose::transpose : Transpose::none;
}

std::optional<Call> product_of(ScalarType scalar, std::array<Strided, 3> operands) {
  auto& [a, b, c] = operands;
  if (c.storage().value_or(Storage{}).turned) {
    operands = {b.transposed(), a.transposed(), c.transposed()};
  }
  const std::array storages{a.storage(), b.storage(), c.storage()};
  if (!storages[0] || !storages[1] || !storages[2]) {
    return std::nullopt;
  }
  Call call{.scalar = scalar,
            .m = c.rows,
            .n = c.cols,
            .k = a.cols,
            .a = *storages[0],
            .b = *storages[1],
            .c = *storages[2]};
  call.trans_a = take_turn(call.a);
  call.trans_b = take_turn(call.b);
  return call;
}

/// A matrix times its own transpose comes out exactly symmetric, for half of the flops.
Call as_rank_update(Call call) {
  call.routine = Routine::syrk;
  call.m = 0;
  call.b = {};
  call.trans_b = Transpose::none;
  return call;
}

void mirror_lower_triangle(const Call& call) {
  Storage below = call.c.at(1, 0, call.scalar);
  below.turned = true;
  host::copy(below, call.c.at(0, 1, call.scalar),
             {call.n - 1, call.n - 1, call.scalar, Part::upper}, takeover().threads());
}

/// Empty unless the items are small and have no padding.
std::optional<Call> batch_of(const Stack& stack) {
  std::optional<Call> call = product_of(stack.scalar, stack.first);
  if (!call || stack.count < 2) {
    return std::nullopt;
  }
  const bool is_swapped = stack.first[2].storage()->turned;
  const Accesses access = accesses(*call);
  for (const auto& [slot, stride] : {std::pair{Slot::a, stack.strides[is_swapped ? 1 : 0]},
                                     {Slot::b, stack.strides[is_swapped ? 0 : 1]},
                                     {Slot::c, stack.strides[2]}}) {
    Storage& storage = (*call)[slot];
    const Index elements = access[slot].rows * access[slot].cols;
    if (storage.step != 1 || storage.ld != access[slot].rows ||
        elements * element_bytes(stack.scalar) > static_cast<Index>(slot_bytes) ||
        (stride < elements && (stride != 0 || slot == Slot::c))) {
      return std::nullopt;
    }
    storage.ld = stride;
  }
  call->routine = Routine::gemm_batch;
  call->batch = stack.count;
  return call;
}

/// `original` takes a range of the items.
template <class Original>
void multiply(const Stack& stack, bool are_items_large, const Original& original) {
  const auto offer = [&](const Call& call, Range items) {
    if (inquiry != nullptr) {
      if (!inquiry->forecast) {
        inquiry->forecast = takeover().foresee(*numpys_blas, call);
      }
      return false;
    }
    const auto own_call = [&] {
      original(items);
      return Index{0};
    };
    const dropin::Answer answer =
        takeover().offer(*numpys_blas, {call, OwnCall::of(own_call)}, false);
    if (answer == dropin::Answer::declined) {
      original(items);
    } else if (answer == dropin::Answer::done && Py_IsInitialized() != 0) {
      shielded([] {
        const PyGILState_STATE before = PyGILState_Ensure();
        open_pool();
        PyGILState_Release(before);
      });
    }
    return answer == dropin::Answer::done;
  };
  const auto is_gram = [](const std::array<Strided, 3>& x) { return x[0] == x[1].transposed(); };
  if (const std::optional<Call> batch = batch_of(stack); batch && !is_gram(stack.first)) {
    offer(*batch, {0, stack.count});
    return;
  }
  if (!are_items_large || !product_of(stack.scalar, stack.first)) {
    original({0, stack.count});
    return;
  }
  for (Index i = 0; i < stack.count; ++i) {
    const Call call = *product_of(stack.scalar, stack.item(i));
    if (!is_gram(stack.item(i))) {
      offer(call, {i, i + 1});
    } else if (offer(as_rank_update(call), {i, i + 1})) {
      mirror_lower_triangle(call);
    }
  }
}

// The sizes are the count, m, k and n. The steps are those between items, and then two for each
// matrix, all in bytes.
template <ScalarType S>
void loop(char** arrays, const npy_intp* sizes, const npy_intp* steps, void* data) {
  const auto original = [&](Range items) {
    if (inquiry != nullptr) {
      return;
    }
    std::array<char*, 3> first{};
    for (std::size_t slot = 0; slot < first.size(); ++slot) {
      first[slot] = arrays[slot] + items.begin * steps[slot];
    }
    const std::array<npy_intp, 4> fewer{items.size(), sizes[1], sizes[2], sizes[3]};
    originals[static_cast<std::size_t>(S)](first.data(), fewer.data(), steps, data);
  };
  const auto [count, m, k, n] = std::array<Index, 4>{sizes[0], sizes[1], sizes[2], sizes[3]};
  const Index bytes = element_bytes(S);
  const Index item_size = std::max({m * k, k * n, m * n});
  if (std::min({m, k, n}) < 2 || count * item_size < Gate::least_size ||
      std::any_of(steps, steps + 9, [&](npy_intp step) { return step % bytes != 0; })) {
    original({0, count});
    return;
  }
  const auto matrix = [&](int slot, Index rows, Index cols) {
    return Strided{arrays[slot], rows, cols, steps[3 + 2 * slot] / bytes,
                   steps[4 + 2 * slot] / bytes};
  };
  multiply({S,
            count,
            {matrix(0, m, k), matrix(1, k, n), matrix(2, m, n)},
            {steps[0] / bytes, steps[1] / bytes, steps[2] / bytes}},
           item_size >= Gate::least_size, original);
}

template <ScalarType S>
void replace_loop(nanobind::handle matmul, int type) {
  const std::array signature{type, type, type};
  PyUFunc_ReplaceLoopBySignature(reinterpret_cast<PyUFuncObject*>(matmul.ptr()), loop<S>,
                                 signature.data(), &originals[static_cast<std::size_t>(S)]);
}

}  // namespace

void take_over_matmul(nanobind::handle matmul, void* library) {
  if (numpys_blas != nullptr) {
    return;
  }
  if (_import_umath() < 0) {
    throw nanobind::python_error();
  }
  numpys_blas = static_cast<dropin::Library*>(library);
  replace_loop<ScalarType::s>(matmul, NPY_FLOAT);
  replace_loop<ScalarType::d>(matmul, NPY_DOUBLE);
  replace_loop<ScalarType::c>(matmul, NPY_CFLOAT);
  replace_loop<ScalarType::z>(matmul, NPY_CDOUBLE);
}

}  // namespace breakeven::python
