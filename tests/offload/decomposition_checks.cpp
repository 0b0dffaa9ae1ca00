#include "tests/offload/decomposition_checks.hpp"

#include <ranges>

namespace breakeven::testing {
namespace {

Dense unwritten(Index rows, Index cols) {
  return {rows, cols, std::numeric_limits<double>::quiet_NaN()};
}

Dense random_in(Type type, Index rows, Index cols, std::uint64_t seed = 1) {
  return with_type(type, [&]<class T>(T /*type*/) { return random_matrix<T>(rows, cols, seed); });
}

Dense hermitian_in(Type type, Index n) {
  const Dense a = random_in(type, n, n);
  return Dense::generate(n, n, [&](Index i, Index j) {
    return i == j ? a(i, i).real() : i > j ? a(i, j) : std::conj(a(j, i));
  });
}

/// The lower triangle mirrored, with a diagonal too small to pivot on.
Dense indefinite_in(const Case& given) {
  const Dense a = random_in(given.type, given.n, given.n);
  return Dense::generate(given.n, given.n, [&](Index i, Index j) {
    if (given.structure == Structure::hermitian && i <= j) {
      return i == j ? a(i, i).real() / 64 : std::conj(a(j, i));
    }
    return a(std::max(i, j), std::min(i, j)) / (i == j ? 64.0 : 1.0);
  });
}

HermitianOptions options_for_part(const Case& given) {
  return {given.triangle, given.mode, Subset{given.k < given.n ? 1 : 0, given.k}};
}

template <class R>
Dense diagonal_matrix(const std::vector<R>& values, Index rows, Index cols) {
  return Dense::generate(rows, cols, [&](Index i, Index j) { return i == j ? values[i] : R{0}; });
}

template <Scalar T>
void expect_orthonormal(const Dense& q) {
  EXPECT_TRUE(is_close<T>(adjoint(q) * q, identity(q.cols()), 1 + norm(q)));
}

template <Scalar T>
void expect_same_values(const std::vector<Real<T>>& found, const std::vector<Real<T>>& expected,
                        double scale) {
  const auto n = static_cast<Index>(found.size());
  EXPECT_TRUE(is_close<T>(diagonal_matrix(found, n, n), diagonal_matrix(expected, n, n), scale));
}

template <Scalar T>
void expect_part_of(const std::vector<Real<T>>& whole, const std::vector<Real<T>>& found,
                    const Case& given, double scale) {
  const auto first = whole.begin() + (given.k < given.n ? 1 : 0);
  expect_same_values<T>(found, {first, first + given.k}, scale);
}

}  // namespace

Decision check_qr_of(const Dense& a0, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index inner = given.full ? a0.rows() : std::min(a0.rows(), a0.cols());
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<T> q(unwritten(a0.rows(), inner), given.b);
    TestMatrix<T> r(unwritten(inner, a0.cols()), given.c);
    Decision decision = qr(ctx, a.view(), q.view(), r.view(), {given.mode});
    expect_orthonormal<T>(q.values());
    EXPECT_TRUE(is_close<T>(q.values() * r.values(), a0, norm(a0)));
    EXPECT_TRUE(r.holds(triangular(r.values(), Triangle::upper), 0));
    EXPECT_TRUE(a.unchanged() && q.canaries_intact());
    return decision;
  });
}

Decision check_qr(Context& ctx, const Case& given) {
  return check_qr_of(random_in(given.type, given.m, given.n), ctx, given);
}

Decision check_r(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = random_matrix<T>(given.m, given.n, 1);
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<T> r(unwritten(std::min(given.m, given.n), given.n), given.c);
    Decision decision = qr(ctx, a.view(), r.view(), {given.mode});
    EXPECT_TRUE(
        is_close<T>(adjoint(r.values()) * r.values(), adjoint(a0) * a0, norm(a0) * norm(a0)));
    EXPECT_TRUE(r.holds(triangular(r.values(), Triangle::upper), 0));
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

// A best fit leaves a residual that is orthogonal to the columns. Given b = a aᴴ y, the shortest
// one is aᴴ y, which is exact for a matrix of small integers.
Fit check_fit_of(const Dense& a0, Context& ctx, const Case& given, bool minimum_norm) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const TestMatrix<T> a(a0, given.a);
    const Dense b0 = random_matrix<T>(a0.rows(), given.k, 2);
    const TestMatrix<T> b(b0, given.b);
    TestMatrix<T> x(unwritten(a0.cols(), given.k), given.c);
    Fit fit = least_squares(ctx, a.view(), b.view(), x.view(),
                            {.minimum_norm = minimum_norm, .mode = given.mode});
    const double size = norm(a0);
    EXPECT_TRUE(is_close<T>(adjoint(a0) * (a0 * x.values()), adjoint(a0) * b0,
                            size * (size * norm(x.values()) + norm(b0))));
    EXPECT_TRUE(a.unchanged() && b.unchanged() && x.canaries_intact());
    if (fit.rank < a0.cols()) {
      const Dense shortest = adjoint(a0) * b0;
      const TestMatrix<T> reachable(a0 * shortest);
      least_squares(ctx, a.view(), reachable.view(), x.view(),
                    {.minimum_norm = minimum_norm, .mode = given.mode});
      EXPECT_TRUE(x.holds(shortest, 20 * norm(shortest)));
    }
    return fit;
  });
}

Decision check_least_squares(Context& ctx, const Case& given) {
  const Fit fit = check_fit_of(random_in(given.type, given.m, given.n), ctx, given, false);
  EXPECT_EQ(fit.rank, std::min(given.m, given.n));
  return fit.decision;
}

Decision check_minimum_norm(Context& ctx, const Case& given) {
  const Fit fit = check_fit_of(random_in(given.type, given.m, given.n), ctx, given, true);
  EXPECT_EQ(fit.rank, std::min(given.m, given.n));
  return fit.decision;
}

Decision check_eigh_of(const Dense& a0, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index n = a0.rows();
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> v(unwritten(n, n), given.c);
    std::vector<Real<T>> values(n);
    Decision decision = eigh(ctx, a.view(), values, v.view(), {given.triangle, given.mode});
    expect_orthonormal<T>(v.values());
    EXPECT_TRUE(is_close<T>(a0 * v.values(), v.values() * diagonal_matrix(values, n, n), norm(a0)));
    EXPECT_TRUE(std::ranges::is_sorted(values));
    EXPECT_TRUE(a.unchanged() && v.canaries_intact());
    return decision;
  });
}

Decision check_eigh(Context& ctx, const Case& given) {
  return check_eigh_of(hermitian_in(given.type, given.n), ctx, given);
}

Decision check_eigenvalues(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = hermitian_in(given.type, given.n);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> v(a0);
    std::vector<Real<T>> values(given.n);
    std::vector<Real<T>> expected(given.n);
    Decision decision = eigenvalues(ctx, a.view(), values, {given.triangle, given.mode});
    eigh(ctx, a.view(), expected, v.view(), {given.triangle, Mode::cpu});
    expect_same_values<T>(values, expected, norm(a0));
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

Decision check_pivoted_qr_of(const Dense& a0, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index count = std::min(a0.rows(), a0.cols());
    const Index inner = given.full ? a0.rows() : count;
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<T> q(unwritten(a0.rows(), inner), given.b);
    TestMatrix<T> r(unwritten(inner, a0.cols()), given.c);
    std::vector<Index> order(a0.cols(), 7);
    Decision decision = pivoted_qr(ctx, a.view(), q.view(), r.view(), order, {given.mode});
    if (!std::ranges::is_permutation(order, std::views::iota(Index{0}, a0.cols()))) {
      ADD_FAILURE() << "the order is no permutation";
      return decision;
    }
    expect_orthonormal<T>(q.values());
    const Dense upper = r.values();
    const Dense permuted =
        Dense::generate(a0.rows(), a0.cols(), [&](Index i, Index j) { return a0(i, order[j]); });
    EXPECT_TRUE(is_close<T>(q.values() * upper, permuted, norm(a0)));
    for (Index j = 1; j < count; ++j) {
      EXPECT_LE(std::abs(upper(j, j)),
                std::abs(upper(j - 1, j - 1)) + std::numeric_limits<Real<T>>::epsilon() * norm(a0));
    }
    EXPECT_TRUE(r.holds(triangular(upper, Triangle::upper), 0));
    EXPECT_TRUE(a.unchanged() && q.canaries_intact());
    return decision;
  });
}

Decision check_pivoted_qr(Context& ctx, const Case& given) {
  return check_pivoted_qr_of(random_in(given.type, given.m, given.n), ctx, given);
}

Decision check_part_of_eigh(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = hermitian_in(given.type, given.n);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> v(unwritten(given.n, given.k), given.c);
    std::vector<Real<T>> values(given.k);
    std::vector<Real<T>> whole(given.n);
    Decision decision = eigh(ctx, a.view(), values, v.view(), options_for_part(given));
    eigenvalues(ctx, a.view(), whole, {given.triangle, Mode::cpu});
    expect_part_of<T>(whole, values, given, norm(a0));
    EXPECT_TRUE(is_close<T>(adjoint(v.values()) * a0 * v.values(),
                            diagonal_matrix(values, given.k, given.k), 2 * norm(a0)));
    EXPECT_TRUE(a.unchanged() && v.canaries_intact());
    return decision;
  });
}

Decision check_generalized_eigh(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = hermitian_in(given.type, given.n);
    const Dense b0 = positive_definite_matrix<T>(given.n, 2);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    const TestMatrix<T> b(b0, given.b, given.triangle);
    TestMatrix<T> v(unwritten(given.n, given.k), given.c);
    std::vector<Real<T>> values(given.k);
    Decision decision = eigh(ctx, a.view(), b.view(), values, v.view(), options_for_part(given));
    const Dense image = b0 * v.values();
    EXPECT_TRUE(
        is_close<T>(adjoint(v.values()) * image, identity(given.k), static_cast<double>(given.n)));
    EXPECT_TRUE(
        is_close<T>(a0 * v.values(), image * diagonal_matrix(values, given.k, given.k), norm(a0)));
    EXPECT_TRUE(a.unchanged() && b.unchanged() && v.canaries_intact());
    return decision;
  });
}

Decision check_generalized_eigenvalues(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const TestMatrix<T> a(hermitian_in(given.type, given.n), given.a, given.triangle);
    const TestMatrix<T> b(positive_definite_matrix<T>(given.n, 2), given.b, given.triangle);
    TestMatrix<T> v(Dense(given.n, given.n));
    std::vector<Real<T>> values(given.k);
    std::vector<Real<T>> whole(given.n);
    Decision decision = eigenvalues(ctx, a.view(), b.view(), values, options_for_part(given));
    eigh(ctx, a.view(), b.view(), whole, v.view(), {given.triangle, Mode::cpu});
    expect_part_of<T>(whole, values, given, 1);
    EXPECT_TRUE(a.unchanged() && b.unchanged());
    return decision;
  });
}

Decision check_eig_of(const Dense& a0, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    using Complex = std::complex<Real<T>>;
    const Index n = a0.rows();
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<Complex> v(unwritten(n, n), given.c);
    std::vector<Complex> values(n);
    std::vector<Complex> alone(n);
    Decision decision = eig(ctx, a.view(), values, v.view(), {given.mode});
    const Dense vectors = v.values();
    EXPECT_TRUE(is_close<T>(a0 * vectors, vectors * diagonal_matrix(values, n, n), norm(a0)));
    EXPECT_NEAR(norm(vectors), std::sqrt(n), 1e-5);
    EXPECT_TRUE(a.unchanged() && v.canaries_intact());
    eig(ctx, a.view(), alone, {given.mode});
    EXPECT_TRUE(std::ranges::is_permutation(
        alone, values, [](Complex x, Complex y) { return std::abs(x - y) < 1e-3; }));
    return decision;
  });
}

// It is nearly antisymmetric, so its vectors are far from dependent, and a real one has pairs.
Decision check_eig(Context& ctx, const Case& given) {
  const Dense a = random_in(given.type, given.n, given.n);
  const auto element = [&](Index i, Index j) {
    return i == j ? a(i, i) / 8.0 : i > j ? a(i, j) : -std::conj(a(j, i));
  };
  return check_eig_of(Dense::generate(given.n, given.n, element), ctx, given);
}

Decision check_indefinite_solve(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = indefinite_in(given);
    const Dense b0 = random_matrix<T>(given.n, given.k, 2);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> b(b0, given.b);
    TestMatrix<T> x(unwritten(given.n, given.k), given.c);
    const SolveOptions options{given.structure, given.triangle, given.mode};
    Decision decision = solve(ctx, a.view(), b.view(), x.view(), options);
    EXPECT_TRUE(solves<T>(a0, x.values(), b0));
    EXPECT_TRUE(a.unchanged() && b.unchanged() && x.canaries_intact());
    solve_in_place(ctx, TestMatrix<T>(a0, given.a, given.triangle).view(), b.view(), options);
    EXPECT_TRUE(solves<T>(a0, b.values(), b0));
    return decision;
  });
}

Decision check_svd_of(const Dense& a0, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index count = std::min(a0.rows(), a0.cols());
    const Index rows = given.full ? a0.rows() : count;
    const Index cols = given.full ? a0.cols() : count;
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<T> u(unwritten(a0.rows(), rows), given.b);
    TestMatrix<T> vh(unwritten(cols, a0.cols()), given.c);
    std::vector<Real<T>> values(count);
    Decision decision = svd(ctx, a.view(), u.view(), values, vh.view(), {given.mode});
    expect_orthonormal<T>(u.values());
    expect_orthonormal<T>(adjoint(vh.values()));
    EXPECT_TRUE(
        is_close<T>(u.values() * diagonal_matrix(values, rows, cols) * vh.values(), a0, norm(a0)));
    EXPECT_TRUE(std::ranges::is_sorted(values, std::greater{}));
    EXPECT_TRUE(values.empty() || values.back() >= 0);
    EXPECT_TRUE(a.unchanged() && u.canaries_intact() && vh.canaries_intact());
    return decision;
  });
}

Decision check_svd(Context& ctx, const Case& given) {
  return check_svd_of(random_in(given.type, given.m, given.n), ctx, given);
}

Decision check_singular_values(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Index count = std::min(given.m, given.n);
    const Dense a0 = random_matrix<T>(given.m, given.n, 1);
    const TestMatrix<T> a(a0, given.a);
    TestMatrix<T> u(Dense(given.m, count));
    TestMatrix<T> vh(Dense(count, given.n));
    std::vector<Real<T>> values(count);
    std::vector<Real<T>> expected(count);
    Decision decision = singular_values(ctx, a.view(), values, {given.mode});
    svd(ctx, a.view(), u.view(), expected, vh.view(), {Mode::cpu});
    expect_same_values<T>(values, expected, norm(a0));
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

std::vector<double> singular_values_of(const Dense& a, Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    std::vector<Real<T>> values(std::min(a.rows(), a.cols()));
    singular_values(ctx, TestMatrix<T>(a).view(), values, {given.mode});
    return std::vector<double>(values.begin(), values.end());
  });
}

Dense matrix_of_rank(Index rank, const Case& given) {
  const auto integers = [&](Index rows, Index cols, std::uint64_t seed) {
    const Dense a = random_in(given.type, rows, cols, seed);
    return Dense::generate(rows, cols, [&](Index i, Index j) {
      return Number(std::round(4 * a(i, j).real()), std::round(4 * a(i, j).imag()));
    });
  };
  return integers(given.m, rank, 3) * integers(rank, given.n, 4);
}

}  // namespace breakeven::testing
