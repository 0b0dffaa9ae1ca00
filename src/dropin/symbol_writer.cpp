// symbol_writer FILE: writes the source of every BLAS and LAPACK name that the drop-in exports,
// and of its doors, from the routines' specs.
#include "basics/formatted.hpp"
#include "dropin/arguments.hpp"
#include "host/blas_naming.hpp"

#include <fstream>

namespace breakeven::dropin {
namespace {

// A function owns the stack slots of the parameters that it declares, and may write to them. So no
// symbol declares one that a caller may leave out, such as the length of a flag.
std::vector<std::string_view> parameter_types(Interface interface, Family family) {
  const bool is_cblas = interface == Interface::cblas;
  std::vector<std::string_view> types(is_cblas ? 1 : 0, "Word");
  for (const Argument argument : describe(family.routine).arguments) {
    const bool is_real =
        is_cblas && is_by_value(argument, family.scalar) &&
        (argument.role == Role::coefficient || argument.role == Role::real_coefficient);
    if (argument.is_passed_in(family.scalar)) {
      types.emplace_back(!is_real ? "Word" : is_single(family.scalar) ? "float" : "double");
    }
  }
  return types;
}

void write_symbols(std::ostream& out, Interface interface, Family family) {
  const bool is_cblas = interface == Interface::cblas;
  std::string parameters;
  std::string values;
  int number = 0;
  for (const std::string_view type : parameter_types(interface, family)) {
    parameters += formatted("{}{} p{}", number == 0 ? "" : ", ", type, number);
    values += formatted(", p{}", number++);
  }
  for (std::size_t i = 0; i < host::namings.size(); ++i) {
    const std::string name = is_cblas ? host::namings[i].c("cblas_" + family.operation())
                                      : host::namings[i].fortran(family.operation());
    out << formatted(R"(
extern "C" BREAKEVEN_API void {0}({1}) {{
  static constinit Symbol symbol{{"{0}", {2}}};
  Entrance<Interface::{3}, Routine{{{4}}}, ScalarType::{5}>::enter(symbol, __builtin_return_address(0){6});
}}
)",
                     name, parameters, i, is_cblas ? "cblas" : "fortran",
                     static_cast<int>(family.routine), letter(family.scalar), values);
  }
}

/// A row of `routine_doors`.
std::string doors_of(Family family) {
  return formatted(R"(
    {{"{}", Doors<Entrance<Interface::fortran, Routine{{{}}}, ScalarType::{}>, {}>::open}},)",
                   family.operation(), static_cast<int>(family.routine), letter(family.scalar),
                   parameter_types(Interface::fortran, family).size());
}

bool write_all(const char* file) {
  std::ofstream out(file);
  out << "// Written by symbol_writer.cpp.\n#include \"dropin/doors.hpp\"\n\n"
         "using namespace breakeven;\nusing namespace breakeven::dropin;\n";
  std::string doors;
  for (const Family family : all_families()) {
    const Exports exports = describe(family.routine).exports;
    if (exports != Exports::none && !family.values_only) {
      write_symbols(out, Interface::fortran, family);
      doors += doors_of(family);
    }
    if (exports == Exports::fortran_and_cblas) {
      write_symbols(out, Interface::cblas, family);
    }
  }
  out << "\nconstexpr NamedDoors all_doors[] = {" << doors
      << "\n};\n\nconstinit const std::span<const NamedDoors> dropin::routine_doors = all_doors;\n";
  return out.flush().good();
}

}  // namespace
}  // namespace breakeven::dropin

int main(int argc, char** argv) {
  return argc == 2 && breakeven::dropin::write_all(argv[1]) ? 0 : 1;
}
