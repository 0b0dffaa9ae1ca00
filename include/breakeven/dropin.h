/* Steers and inspects the drop-in from C, C++ and anything that can call C. The functions are in
 * libbreakeven_blas. They act on the BLAS and LAPACK calls of the whole process, but not on a C++
 * Context. Each is safe to call from many threads at once, but not from a signal handler. */
#ifndef BREAKEVEN_DROPIN_H
#define BREAKEVEN_DROPIN_H

#include <stddef.h>
#include <stdint.h>

/* Define BREAKEVEN_OPTIONAL to build without libbreakeven_blas. Each function's address is then
 * null unless the drop-in is preloaded. Compile with -fPIC, or -fPIE and -pie. */
#ifdef BREAKEVEN_OPTIONAL
#define BREAKEVEN_C_API __attribute__((weak, visibility("default")))
#else
#define BREAKEVEN_C_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A function that fails returns one of these and changes nothing; breakeven_last_error() says why.
 * Later releases may add more; all are negative. */
enum {
  BREAKEVEN_ERROR_ARGUMENT = -1,   /* A mode, format, pointer or size is not valid. */
  BREAKEVEN_ERROR_NOT_LOADED = -2, /* The drop-in cannot open its core. */
  BREAKEVEN_ERROR_FAILED = -3      /* Memory or another resource has run out. */
};

/* Where calls run: on the side that is predicted to be faster, always on the CPU, or on the GPU
 * whenever it can run them correctly. */
enum { BREAKEVEN_MODE_AUTO = 0, BREAKEVEN_MODE_CPU = 1, BREAKEVEN_MODE_GPU = 2 };

/* The formats of breakeven_get_report(). */
enum { BREAKEVEN_FORMAT_TEXT = 0, BREAKEVEN_FORMAT_JSON = 1 };

/* The totals since the process began, or since breakeven_reset_statistics(). A call counts for the
 * side that produced its result. Later releases add fields only at the end. */
typedef struct breakeven_statistics {
  int64_t cpu_calls;
  int64_t gpu_calls;    /* This includes calls that both sides worked on. */
  int64_t redone_calls; /* The calls in which the CPU redid the GPU's work. */
  double cpu_seconds;
  double gpu_seconds;
  /* The predicted CPU time less the measured time, summed over GPU calls that have a prediction. */
  double saved_seconds;
  /* These two count the traffic of the devices in use, start-up and calibration included. */
  int64_t uploaded_bytes;
  int64_t downloaded_bytes;
  /* These two give what the pools hold now, in use or cached. */
  int64_t device_bytes;
  int64_t pinned_bytes;
  /* It is 0 if calls that could only run on the CPU are left out of the counts. See
   * breakeven_reset_statistics(). */
  int64_t counts_every_call;
} breakeven_statistics;

/* Overrides the variable BREAKEVEN_MODE for calls that begin after this, on every thread. `mode`
 * is one of the BREAKEVEN_MODE_ constants. Returns 0, or a negative error. The child of a fork
 * keeps the mode. */
BREAKEVEN_C_API int breakeven_set_mode(int mode);

/* Returns the BREAKEVEN_MODE_ constant that is in force, or a negative error. */
BREAKEVEN_C_API int breakeven_get_mode(void);

/* Writes a report on each BLAS that the program has called, or before the first call, on each that
 * it has loaded. `format` is one of the BREAKEVEN_FORMAT_ constants. It neither calibrates nor
 * starts the GPU.
 *
 * As snprintf does, it writes at most `size` bytes with the final null, and returns the length of
 * the whole text without it, or a negative error. `buffer` may be null if `size` is 0. */
BREAKEVEN_C_API int breakeven_get_report(int format, char* buffer, size_t size);

/* Fills in `statistics`, which must not be null; `size` is the sizeof the caller's struct. Returns
 * the number of bytes that it filled in, or a negative error. If the caller's struct is from a
 * later release, the fields past those bytes are set to zero. */
BREAKEVEN_C_API int breakeven_get_statistics(breakeven_statistics* statistics, size_t size);

/* Writes the totals, and the calls and times of each routine, as JSON. The buffer and the result
 * follow the rules of breakeven_get_report(). */
BREAKEVEN_C_API int breakeven_get_statistics_json(char* buffer, size_t size);

/* Sets the counts to zero, and has every later call counted, however small. Returns 0, or a
 * negative error. */
BREAKEVEN_C_API int breakeven_reset_statistics(void);

/* Promises that the `bytes` bytes at `data` will be neither changed nor freed until
 * breakeven_end_resident(). A large matrix within them may then stay on the GPU between calls, even
 * where the kernel cannot watch it. A broken promise gives wrong results. Promises may overlap, and
 * the child of a fork has none. Returns 0, or a negative error. */
BREAKEVEN_C_API int breakeven_begin_resident(const void* data, size_t bytes);

/* Ends a promise that was made with the same arguments, and frees the copies that relied on it.
 * Returns 0, or a negative error if there is no such promise. */
BREAKEVEN_C_API int breakeven_end_resident(const void* data, size_t bytes);

/* Returns the message of this thread's last failure, or an empty string if there was none. The
 * library owns the text, which is good until the thread fails again or ends. */
BREAKEVEN_C_API const char* breakeven_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
