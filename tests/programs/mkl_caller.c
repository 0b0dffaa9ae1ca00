/* A caller of MKL by names that the drop-in does not export, as a program or a plug-in. Built with
 * OWN_NAMES it is a library that has other uses for two of them. */
#include <stdint.h>
#include <stdio.h>

/* NOLINTBEGIN(readability-identifier-naming) */
#ifdef OWN_NAMES

int DGESV = 1;

double dgemm(double x, double y) { return x * y; }

int main(void) {
  DGESV += 1;
  printf("%g\n", dgemm(1.5, DGESV));
  return fflush(stdout);
}

#else

typedef const int* Size;
typedef const double* In;

void dgemm(const char*, const char*, Size, Size, Size, In, In, Size, In, Size, In, double*, Size);
void DGESV(Size, Size, double*, Size, int*, double*, Size, int*);
void cblas_dgemm_64(int, int, int, int64_t, int64_t, int64_t, double, In, int64_t, In, int64_t,
                    double, double*, int64_t);

int main(void) {
  const int n = 2;
  const double one = 1;
  const double zero = 0;
  double a[] = {4, 1, 2, 3};
  const double x[] = {1, 2, 3, 4};
  double b[4];
  int pivots[2];
  int info = -1;
  dgemm("N", "N", &n, &n, &n, &one, a, &n, x, &n, &zero, b, &n);
  cblas_dgemm_64(101, 111, 111, n, n, n, one, x, n, a, n, one, b, n);
  DGESV(&n, &n, a, &n, pivots, b, &n, &info);
  printf("%d %g %g %g %g\n", info, b[0], b[1], b[2], b[3]);
  return fflush(stdout);
}

#endif
/* NOLINTEND(readability-identifier-naming) */
