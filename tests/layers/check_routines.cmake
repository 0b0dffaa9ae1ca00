# Fails if code that should go by a routine's spec asks which routine it has.
# Usage: cmake -P check_routines.cmake
cmake_minimum_required(VERSION 3.25)
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)

# The specs, the methods of both sides, and the bindings of cuBLAS, cuSOLVER and Eigen.
set(may_ask "^src/(routines/|offload/methods/|cuda/|host/eigen|host/functions)")
set(space "[ \n]*")
set(constant "(breakeven::)?Routine::[a-z0-9_]+")
set(questions
    "[!=<>]=${space}${constant}" "${constant}${space}[!=<>]=" "case +${constant}"
    "using enum Routine" "[.>]routine${space}[!=]=" "name\\(\\)${space}[!=]=${space}\"")
list(JOIN questions "|" question)

file(GLOB_RECURSE files RELATIVE ${root} ${root}/src/*pp ${root}/policy/*pp ${root}/calibration/*pp)
set(allowed_to_ask 0)
foreach(file IN LISTS files)
  file(READ ${root}/${file} code)
  if(code MATCHES "${question}")
    set(found "${CMAKE_MATCH_0}")
    if(file MATCHES "${may_ask}")
      math(EXPR allowed_to_ask "${allowed_to_ask} + 1")
    else()
      message(SEND_ERROR "${file} has `${found}`; give the routine's spec a Trait instead")
    endif()
  endif()
endforeach()
if(allowed_to_ask EQUAL 0)
  message(SEND_ERROR "Not even the bindings were seen to ask, so this check sees nothing")
endif()
