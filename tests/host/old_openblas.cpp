// What OpenBLAS said of itself before 0.3.4.
extern "C" {
const char* openblas_get_config() { return "DYNAMIC_ARCH NO_AFFINITY Prescott SINGLE_THREADED"; }
const char* openblas_get_corename() { return "Prescott"; }
void dgemm_() {}
}
