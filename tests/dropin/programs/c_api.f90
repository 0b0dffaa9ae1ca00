! Calls everything in dropin.f90, so that it cannot drift from the C header.
program c_api
  use, intrinsic :: iso_c_binding
  use breakeven_dropin
  implicit none
  integer, parameter :: n = 48
  real(c_double) :: a(n, n) = 1, b(n, n) = 2, c(n, n)
  real(c_double), target :: fixed(n)
  type(breakeven_statistics) :: totals
  character(len=20000, kind=c_char) :: text
  character(kind=c_char), pointer :: message(:)
  integer(c_int) :: length

  if (breakeven_get_mode() /= breakeven_mode_auto) error stop 1
  if (breakeven_reset_statistics() /= 0) error stop 2
  if (breakeven_set_mode(breakeven_mode_cpu) /= 0) error stop 3
  call dgemm('N', 'N', n, n, n, 1d0, a, n, b, n, 0d0, c, n)
  call dgemm('N', 'N', n, n, n, 1d0, a, n, b, n, 0d0, c, n)
  if (breakeven_set_mode(breakeven_mode_gpu) /= 0) error stop 4
  call dgemm('N', 'N', n, n, n, 2d0, a, n, b, n, 0d0, c, n)
  if (any(nint(c) /= 4*n)) error stop 5

  if (breakeven_get_statistics(totals, c_sizeof(totals)) /= c_sizeof(totals)) error stop 6
  if (totals%cpu_calls /= 2 .or. totals%gpu_calls /= 1 .or. totals%redone_calls /= 0) error stop 7
  if (totals%downloaded_bytes < 8*n*n .or. totals%uploaded_bytes <= totals%downloaded_bytes) error stop 8
  if (totals%gpu_seconds <= 0 .or. totals%counts_every_call /= 1) error stop 9

  length = breakeven_get_report(breakeven_format_text, text, len(text, c_size_t))
  if (index(text(:length), 'mode gpu') == 0) error stop 10
  length = breakeven_get_report(breakeven_format_json, text, len(text, c_size_t))
  if (index(text(:length), '"libraries"') == 0) error stop 11
  length = breakeven_get_statistics_json(text, len(text, c_size_t))
  if (index(text(:length), '"op":"dgemm"') == 0) error stop 12

  if (breakeven_set_mode(5) /= breakeven_error_argument) error stop 13
  call c_f_pointer(breakeven_last_error(), message, [18])
  if (transfer(message, text(:18)) /= 'breakeven_set_mode') error stop 14

  if (breakeven_begin_resident(c_loc(fixed), c_sizeof(fixed)) /= 0) error stop 15
  if (breakeven_end_resident(c_loc(fixed), c_sizeof(fixed)) /= 0) error stop 16
  if (breakeven_end_resident(c_loc(fixed), c_sizeof(fixed)) /= breakeven_error_argument) error stop 17
  if (breakeven_begin_resident(c_null_ptr, 8_c_size_t) /= breakeven_error_argument) error stop 18
  if (breakeven_begin_resident(c_loc(fixed), -8_c_size_t) /= breakeven_error_argument) error stop 19
end program c_api
