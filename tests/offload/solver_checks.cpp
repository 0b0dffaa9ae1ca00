#include "tests/offload/checks.hpp"

namespace breakeven::testing {
namespace {

/// a x = b. Of a positive definite a, only the case's triangle is stored.
template <Scalar T>
struct System {
  System(const Case& given, Structure structure)
      : a0(structure == Structure::general ? random_matrix<T>(given.n, given.n, 1)
                                           : positive_definite_matrix<T>(given.n, 1)),
        b0(random_matrix<T>(given.n, given.k, 2)),
        a(a0, given.a,
          structure == Structure::general ? std::nullopt : std::optional(given.triangle)),
        b(b0, given.b),
        pivots(given.n) {}

  void expect_solution(const TestMatrix<T>& x) const {
    EXPECT_TRUE(solves<T>(a0, x.values(), b0));
    EXPECT_TRUE(x.canaries_intact());
    EXPECT_TRUE(a.canaries_intact());
  }

  void expect_factors_of(const Dense& product) const {
    EXPECT_TRUE(is_close<T>(product, a0, norm(a0)));
    EXPECT_TRUE(a.canaries_intact());
  }

  /// LAPACK bounds the residual on this side only.
  void expect_inverse(const Dense& inverse) const {
    EXPECT_TRUE(solves<T>(inverse, a0, identity(a0.rows())));
    EXPECT_TRUE(a.canaries_intact());
  }

  Dense a0;
  Dense b0;
  TestMatrix<T> a;
  TestMatrix<T> b;
  std::vector<Index> pivots;
};

/// Calls `visit` with the case's system.
template <class Visit>
Decision with_system(const Case& given, Structure structure, Visit visit) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    System<T> system(given, structure);
    return visit(system);
  });
}

}  // namespace

Decision check_solve(Context& ctx, const Case& given) {
  return with_system(given, given.structure, [&]<class T>(System<T>& s) {
    TestMatrix<T> x(Dense(given.n, given.k, std::numeric_limits<double>::quiet_NaN()), given.c);
    Decision decision =
        solve(ctx, s.a.view(), s.b.view(), x.view(), {given.structure, given.triangle, given.mode});
    s.expect_solution(x);
    EXPECT_TRUE(s.a.unchanged() && s.b.unchanged());
    return decision;
  });
}

Decision check_solve_in_place(Context& ctx, const Case& given) {
  return with_system(given, given.structure, [&](auto& s) {
    Decision decision =
        solve_in_place(ctx, s.a.view(), s.b.view(), {given.structure, given.triangle, given.mode});
    s.expect_solution(s.b);
    return decision;
  });
}

Decision check_gesv(Context& ctx, const Case& given) {
  return with_system(given, Structure::general, [&](auto& s) {
    Decision decision = gesv(ctx, s.a.view(), s.pivots, s.b.view(), {given.mode});
    s.expect_solution(s.b);
    s.expect_factors_of(lu_product(s.a.values(), s.pivots));
    return decision;
  });
}

Decision check_getrf(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = random_matrix<T>(given.m, given.n, 1);
    TestMatrix<T> a(a0, given.a);
    std::vector<Index> pivots(std::min(given.m, given.n));
    Decision decision = getrf(ctx, a.view(), pivots, {given.mode});
    EXPECT_TRUE(is_close<T>(lu_product(a.values(), pivots), a0, norm(a0)));
    EXPECT_TRUE(a.canaries_intact());
    return decision;
  });
}

Decision check_getrs(Context& ctx, const Case& given) {
  Case plain = given;
  plain.a = by_columns;
  return with_system(plain, Structure::general, [&]<class T>(System<T>& s) {
    getrf(ctx, s.a.view(), s.pivots, {Mode::cpu});
    const TestMatrix<T> factors(s.a.values(), given.a);
    Decision decision =
        getrs(ctx, factors.view(), s.pivots, s.b.view(), {given.transpose, given.mode});
    if (given.transpose != Transpose::none) {
      s.a0 = given.transpose == Transpose::adjoint ? adjoint(s.a0) : transposed(s.a0);
    }
    s.expect_solution(s.b);
    EXPECT_TRUE(factors.unchanged());
    return decision;
  });
}

Decision check_getri(Context& ctx, const Case& given) {
  return with_system(given, Structure::general, [&](auto& s) {
    getrf(ctx, s.a.view(), s.pivots, {Mode::cpu});
    Decision decision = getri(ctx, s.a.view(), s.pivots, {given.mode});
    s.expect_inverse(s.a.values());
    return decision;
  });
}

Decision check_posv(Context& ctx, const Case& given) {
  return with_system(given, Structure::positive_definite, [&](auto& s) {
    Decision decision = posv(ctx, s.a.view(), s.b.view(), {given.triangle, given.mode});
    s.expect_solution(s.b);
    s.expect_factors_of(cholesky_product(s.a.values(), given.triangle));
    return decision;
  });
}

Decision check_potrf(Context& ctx, const Case& given) {
  return with_system(given, Structure::positive_definite, [&](auto& s) {
    Decision decision = potrf(ctx, s.a.view(), {given.triangle, given.mode});
    s.expect_factors_of(cholesky_product(s.a.values(), given.triangle));
    return decision;
  });
}

Decision check_potrs(Context& ctx, const Case& given) {
  Case plain = given;
  plain.a = by_columns;
  return with_system(plain, Structure::positive_definite, [&]<class T>(System<T>& s) {
    potrf(ctx, s.a.view(), {given.triangle, Mode::cpu});
    const TestMatrix<T> factor(s.a.values(), given.a, given.triangle);
    Decision decision = potrs(ctx, factor.view(), s.b.view(), {given.triangle, given.mode});
    s.expect_solution(s.b);
    EXPECT_TRUE(factor.unchanged());
    return decision;
  });
}

Decision check_potri(Context& ctx, const Case& given) {
  return with_system(given, Structure::positive_definite, [&](auto& s) {
    potrf(ctx, s.a.view(), {given.triangle, Mode::cpu});
    Decision decision = potri(ctx, s.a.view(), {given.triangle, given.mode});
    const Dense half = s.a.values();
    s.expect_inverse(Dense::generate(given.n, given.n, [&](Index i, Index j) {
      return is_inside(given.triangle, i, j) ? half(i, j) : std::conj(half(j, i));
    }));
    return decision;
  });
}

Decision check_trtrs(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = triangular_matrix<T>(given.n, given.triangle, 1);
    const Dense b0 = random_matrix<T>(given.n, given.k, 2);
    const TestMatrix<T> a(a0, given.a, given.triangle);
    TestMatrix<T> b(b0, given.b);
    Decision decision =
        trtrs(ctx, a.view(), b.view(), {given.triangle, given.diagonal, given.mode});
    EXPECT_TRUE(solves<T>(triangular(a0, given.triangle, given.diagonal), b.values(), b0));
    EXPECT_TRUE(b.canaries_intact());
    EXPECT_TRUE(a.unchanged());
    return decision;
  });
}

Decision check_trtri(Context& ctx, const Case& given) {
  return with_type(given.type, [&]<class T>(T /*type*/) {
    const Dense a0 = triangular_matrix<T>(given.n, given.triangle, 1);
    TestMatrix<T> a(a0, given.a, given.triangle);
    Decision decision = trtri(ctx, a.view(), {given.triangle, given.diagonal, given.mode});
    const Dense result = a.values();
    EXPECT_TRUE(solves<T>(triangular(a0, given.triangle, given.diagonal),
                          triangular(result, given.triangle, given.diagonal), identity(given.n)));
    for (Index i = 0; i < given.n && given.diagonal == Diagonal::unit; ++i) {
      EXPECT_EQ(result(i, i), a0(i, i));
    }
    EXPECT_TRUE(a.canaries_intact());
    return decision;
  });
}

}  // namespace breakeven::testing
