#include "tests/offload/checks.hpp"

namespace breakeven::testing {
namespace {

constexpr double poison = std::numeric_limits<double>::quiet_NaN();

/// Holds `values`, or NaN if its factor is zero, since it must then not be read.
template <Scalar T>
TestMatrix<T> operand(const Dense& values, Number factor, Layout layout,
                      std::optional<Triangle> triangle = {}) {
  return TestMatrix<T>(
      factor == 0.0 ? Dense(values.rows(), values.cols(), {poison, poison}) : values, layout,
      triangle);
}

/// The whole matrix that one triangle stands for. A Hermitian one has a real diagonal, whatever is
/// stored there.
Dense filled(const Dense& a, Triangle triangle, bool hermitian) {
  return Dense::generate(a.rows(), a.cols(), [&](Index i, Index j) {
    if (hermitian && i == j) {
      return Number(a(i, i).real());
    }
    return is_inside(triangle, i, j) ? a(i, j) : hermitian ? std::conj(a(j, i)) : a(j, i);
  });
}

Dense applied(const Dense& square, From from, const Dense& b) {
  return from == From::left ? square * b : b * square;
}

Decision check_symmetric(Context& ctx, const Case& given, bool hermitian) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(given.beta);
    const Index order = given.from == From::left ? given.m : given.n;
    const Dense a0 = random_matrix<T>(order, order, 1);
    const Dense b0 = random_matrix<T>(given.m, given.n, 2);
    const Dense c0 = random_matrix<T>(given.m, given.n, 3);
    const auto a = operand<T>(a0, alpha, given.a, given.triangle);
    const auto b = operand<T>(b0, alpha, given.b);
    auto c = operand<T>(c0, beta, given.c);
    Decision decision =
        (hermitian ? hemm<T> : symm<T>)(ctx, alpha, a.view(), b.view(), beta, c.view(),
                                        {given.triangle, given.from, given.mode});
    const Dense product = applied(filled(a0, given.triangle, hermitian), given.from, b0);
    EXPECT_TRUE(c.holds(alpha * product + beta * c0, norm(a0) * norm(b0) + norm(c0)));
    EXPECT_TRUE(a.unchanged() && b.unchanged());
    return decision;
  });
}

Decision check_mirrored_vector(Context& ctx, const Case& given, bool hermitian) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(given.beta);
    const Dense a0 = random_matrix<T>(given.m, given.m, 1);
    const Dense x0 = random_matrix<T>(given.m, 1, 2);
    const Dense y0 = random_matrix<T>(given.m, 1, 3);
    const auto a = operand<T>(a0, alpha, given.a, given.triangle);
    const auto x = operand<T>(x0, alpha, given.b);
    auto y = operand<T>(y0, beta, given.c);
    Decision decision = (hermitian ? hemv<T> : symv<T>)(ctx, alpha, a.view(), x.view(), beta,
                                                        y.view(), {given.triangle, given.mode});
    EXPECT_TRUE(y.holds(alpha * (filled(a0, given.triangle, hermitian) * x0) + beta * y0,
                        norm(a0) * norm(x0) + norm(y0)));
    EXPECT_TRUE(a.unchanged() && x.unchanged());
    return decision;
  });
}

Decision check_triangular_vector(Context& ctx, const Case& given, bool inverts) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = triangular_matrix<T>(given.m, given.triangle, 1);
    const Dense before = random_matrix<T>(given.m, 1, 2);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> x(before, given.b);
    Decision decision = (inverts ? trsv<T> : trmv<T>)(ctx, a.view(), x.view(),
                                                      {given.triangle, given.diagonal, given.mode});
    const Dense square = triangular(a0, given.triangle, given.diagonal);
    const Dense after = x.values();
    const Dense& factor = inverts ? after : before;
    EXPECT_TRUE(
        is_close<T>(square * factor, inverts ? before : after, norm(square) * norm(factor)));
    EXPECT_TRUE(x.canaries_intact() && a.unchanged());
    return decision;
  });
}

Decision check_rank_k(Context& ctx, const Case& given, bool hermitian) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(hermitian ? given.alpha.real() : given.alpha);
    const T beta = narrow<T>(hermitian ? given.beta.real() : given.beta);
    const Dense a0 = random_matrix<T>(given.n, given.k, 1);
    const Dense c0 = random_matrix<T>(given.n, given.n, 3);
    const auto a = operand<T>(a0, alpha, given.a);
    auto c = operand<T>(c0, beta, given.c, given.triangle);
    const RankUpdateOptions options{given.triangle, given.mode};
    Decision decision =
        hermitian ? herk(ctx, std::real(alpha), a.view(), std::real(beta), c.view(), options)
                  : syrk(ctx, alpha, a.view(), beta, c.view(), options);
    const Dense product = a0 * (hermitian ? adjoint(a0) : transposed(a0));
    EXPECT_TRUE(c.holds(alpha * product + beta * filled(c0, given.triangle, hermitian),
                        norm(a0) * norm(a0) + norm(c0)));
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

Decision check_rank_2k(Context& ctx, const Case& given, bool hermitian) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(hermitian ? given.beta.real() : given.beta);
    const Dense a0 = random_matrix<T>(given.n, given.k, 1);
    const Dense b0 = random_matrix<T>(given.n, given.k, 2);
    const Dense c0 = random_matrix<T>(given.n, given.n, 3);
    const auto a = operand<T>(a0, alpha, given.a);
    const auto b = operand<T>(b0, alpha, given.b);
    auto c = operand<T>(c0, beta, given.c, given.triangle);
    const RankUpdateOptions options{given.triangle, given.mode};
    Decision decision =
        hermitian ? her2k(ctx, alpha, a.view(), b.view(), std::real(beta), c.view(), options)
                  : syr2k(ctx, alpha, a.view(), b.view(), beta, c.view(), options);
    const auto mirrored = hermitian ? adjoint : transposed;
    const Dense half = alpha * (a0 * mirrored(b0));
    EXPECT_TRUE(c.holds(half + mirrored(half) + beta * filled(c0, given.triangle, hermitian),
                        2 * norm(a0) * norm(b0) + norm(c0)));
    EXPECT_TRUE(a.unchanged() && b.unchanged());
    return decision;
  });
}

Decision check_triangular(Context& ctx, const Case& given, bool inverts) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const Index order = given.from == From::left ? given.m : given.n;
    const Dense a0 = triangular_matrix<T>(order, given.triangle, 1);
    const Dense b0 = random_matrix<T>(given.m, given.n, 2);
    const auto a = operand<T>(a0, alpha, given.a, given.triangle);
    auto b = operand<T>(b0, alpha, given.b);
    Decision decision =
        (inverts ? trsm<T> : trmm<T>)(ctx, alpha, a.view(), b.view(),
                                      {given.triangle, given.from, given.diagonal, given.mode});
    const Dense square = triangular(a0, given.triangle, given.diagonal);
    const Dense before = alpha * b0;
    const Dense after = b.values();
    const Dense& factor = inverts ? after : before;
    EXPECT_TRUE(is_close<T>(applied(square, given.from, factor), inverts ? before : after,
                            norm(square) * norm(factor)));
    EXPECT_TRUE(b.canaries_intact());
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

Decision check_weighted(Context& ctx, const Case& given, std::optional<Triangle> triangle) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense x0 = random_matrix<T>(given.k, given.n, 1);
    const Dense w0 = random_matrix<Real<T>>(given.k, 1, 2);
    std::vector<Real<T>> weights(given.k);
    for (Index i = 0; i < given.k; ++i) {
      weights[i] = i % 5 == 4 ? 0 : narrow<Real<T>>(w0(i, 0));
    }
    const TestMatrix<T> x(x0, given.a);
    auto c = operand<T>(Dense(given.n, given.n), 0, given.c, triangle);
    Decision decision = gram(ctx, x.view(), weights, c.view(), {triangle, given.mode});
    const Dense weighted = Dense::generate(
        given.k, given.n, [&](Index i, Index j) { return Number(weights[i]) * x0(i, j); });
    EXPECT_TRUE(c.holds(adjoint(x0) * weighted, norm(x0) * norm(x0)));
    EXPECT_TRUE(x.unchanged());
    return decision;
  });
}

}  // namespace

Decision check_gemm(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(given.beta);
    const Dense a0 = random_matrix<T>(given.m, given.k, 1);
    const Dense b0 = random_matrix<T>(given.k, given.n, 2);
    const Dense c0 = random_matrix<T>(given.m, given.n, 3);
    const auto a = operand<T>(a0, alpha, given.a);
    const auto b = operand<T>(b0, alpha, given.b);
    auto c = operand<T>(c0, beta, given.c);
    Decision decision =
        gemm(ctx, alpha, a.view(), b.view(), beta, c.view(), {given.mode, given.split});
    EXPECT_TRUE(c.holds(alpha * (a0 * b0) + beta * c0, norm(a0) * norm(b0) + norm(c0)));
    EXPECT_TRUE(a.unchanged() && b.unchanged());
    return decision;
  });
}

Decision check_gemv(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const T alpha = narrow<T>(given.alpha);
    const T beta = narrow<T>(given.beta);
    const Dense a0 = random_matrix<T>(given.m, given.n, 1);
    const Dense x0 = random_matrix<T>(given.n, 1, 2);
    const Dense y0 = random_matrix<T>(given.m, 1, 3);
    const auto a = operand<T>(a0, alpha, given.a);
    const auto x = operand<T>(x0, alpha, given.b);
    auto y = operand<T>(y0, beta, given.c);
    Decision decision = gemv(ctx, alpha, a.view(), x.view(), beta, y.view(), {given.mode});
    EXPECT_TRUE(y.holds(alpha * (a0 * x0) + beta * y0, norm(a0) * norm(x0) + norm(y0)));
    EXPECT_TRUE(a.unchanged() && x.unchanged());
    return decision;
  });
}

Decision check_symv(Context& ctx, const Case& given) {
  return check_mirrored_vector(ctx, given, false);
}

Decision check_hemv(Context& ctx, const Case& given) {
  return check_mirrored_vector(ctx, given, true);
}

Decision check_trmv(Context& ctx, const Case& given) {
  return check_triangular_vector(ctx, given, false);
}

Decision check_trsv(Context& ctx, const Case& given) {
  return check_triangular_vector(ctx, given, true);
}

Decision check_symm(Context& ctx, const Case& given) { return check_symmetric(ctx, given, false); }
Decision check_hemm(Context& ctx, const Case& given) { return check_symmetric(ctx, given, true); }
Decision check_syrk(Context& ctx, const Case& given) { return check_rank_k(ctx, given, false); }
Decision check_herk(Context& ctx, const Case& given) { return check_rank_k(ctx, given, true); }
Decision check_syr2k(Context& ctx, const Case& given) { return check_rank_2k(ctx, given, false); }
Decision check_her2k(Context& ctx, const Case& given) { return check_rank_2k(ctx, given, true); }
Decision check_trmm(Context& ctx, const Case& given) { return check_triangular(ctx, given, false); }
Decision check_trsm(Context& ctx, const Case& given) { return check_triangular(ctx, given, true); }
Decision check_gram(Context& ctx, const Case& given) { return check_weighted(ctx, given, {}); }

Decision check_gram_triangle(Context& ctx, const Case& given) {
  return check_weighted(ctx, given, given.triangle);
}

}  // namespace breakeven::testing
