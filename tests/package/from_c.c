/* Calls dgemm_ under the drop-in, checks the answer, and says which side gave it. */
#include <breakeven/dropin.h>

#include <stdio.h>

enum { order = 200 };

void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int*, const double* b, const int*, const double* beta, double* c,
            const int*);

static double a[order * order];
static double c[order * order];

int main(void) {
  const int n = order;
  const double one = 1;
  const double zero = 0;
  breakeven_statistics totals;
  for (int i = 0; i < n * n; ++i) {
    a[i] = 3;
  }
  if (breakeven_reset_statistics() < 0 || breakeven_set_mode(BREAKEVEN_MODE_GPU) < 0) {
    puts(breakeven_last_error());
    return 1;
  }
  dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n);
  for (int i = 0; i < n * n; ++i) {
    if (c[i] != 9 * n) {
      return 1;
    }
  }
  if (breakeven_get_statistics(&totals, sizeof totals) < 0 ||
      totals.cpu_calls + totals.gpu_calls != 1 || totals.redone_calls != 0) {
    return 1;
  }
  printf("dgemm_ on the %s\n", totals.gpu_calls == 1 ? "gpu" : "cpu");
  return 0;
}
