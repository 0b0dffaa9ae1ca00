! dropin.h for Fortran, which has the contracts. Compile this file with your program, and link
! libbreakeven_blas.
module breakeven_dropin
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_ptr, c_size_t
  implicit none
  private :: c_char, c_double, c_int, c_int64_t, c_ptr, c_size_t

  integer(c_int), parameter :: breakeven_error_argument = -1, breakeven_error_not_loaded = -2, &
                               breakeven_error_failed = -3
  integer(c_int), parameter :: breakeven_mode_auto = 0, breakeven_mode_cpu = 1, &
                               breakeven_mode_gpu = 2
  integer(c_int), parameter :: breakeven_format_text = 0, breakeven_format_json = 1

  type, bind(c) :: breakeven_statistics
    integer(c_int64_t) :: cpu_calls, gpu_calls, redone_calls
    real(c_double) :: cpu_seconds, gpu_seconds, saved_seconds
    integer(c_int64_t) :: uploaded_bytes, downloaded_bytes, device_bytes, pinned_bytes
    integer(c_int64_t) :: counts_every_call
  end type

  interface
    integer(c_int) function breakeven_set_mode(mode) bind(c)
      import
      integer(c_int), value :: mode
    end function

    integer(c_int) function breakeven_get_mode() bind(c)
      import
    end function

    integer(c_int) function breakeven_get_report(format, buffer, size) bind(c)
      import
      integer(c_int), value :: format
      character(kind=c_char), intent(inout) :: buffer(*)
      integer(c_size_t), value :: size
    end function

    integer(c_int) function breakeven_get_statistics(statistics, size) bind(c)
      import
      type(breakeven_statistics), intent(inout) :: statistics
      integer(c_size_t), value :: size
    end function

    integer(c_int) function breakeven_get_statistics_json(buffer, size) bind(c)
      import
      character(kind=c_char), intent(inout) :: buffer(*)
      integer(c_size_t), value :: size
    end function

    integer(c_int) function breakeven_reset_statistics() bind(c)
      import
    end function

    integer(c_int) function breakeven_begin_resident(data, bytes) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function breakeven_end_resident(data, bytes) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
    end function

    type(c_ptr) function breakeven_last_error() bind(c)
      import
    end function
  end interface
end module
