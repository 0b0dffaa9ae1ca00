#include "host/blas.hpp"

#include "host/fortran_call.hpp"
#include "routines/routines.hpp"
#include "system/guards.hpp"
#include "system/machine.hpp"
#include "system/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <sstream>

namespace breakeven::host {
namespace {

link_map* object_at(void* address) {
  Dl_info info{};
  void* object = nullptr;
  dladdr1(address, &info, &object, RTLD_DL_LINKMAP);
  return static_cast<link_map*>(object);
}

link_map* object_of(void* handle) {
  link_map* object = nullptr;
  if (handle != nullptr) {
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&object));
  }
  return object;
}

/// Its folder and file, after links: Debian tells its BLAS builds apart by folder.
std::string file_of(void* function) {
  std::error_code ignored;
  const char* file = object_at(function)->l_name;
  // The file may have been removed since it was loaded.
  const auto path = std::filesystem::weakly_canonical(file, ignored);
  return *file == '\0' ? "built into the program"
                       : (path.parent_path().filename() / path.filename()).string();
}

/// The definition that the program would reach if the drop-in were not there.
void* global_symbol(const char* name) {
  void* symbol = dlsym(RTLD_DEFAULT, name);
  void* dropin = system::loaded_dropin();
  if (symbol == nullptr || dropin == nullptr || object_at(symbol) != object_of(dropin)) {
    return symbol;
  }
  return reinterpret_cast<void* (*)(const char*)>(dlsym(dropin, "breakeven_blas_next"))(name);
}

void* library_with(const char* symbol, const char* candidates) {
  if (void* function = global_symbol(symbol)) {
    const char* file = object_at(function)->l_name;
    return system::open_library(*file == '\0' ? nullptr : file, RTLD_LAZY | RTLD_NOLOAD);
  }
  std::istringstream names(candidates);
  for (std::string name; std::getline(names, name, ':');) {
    void* handle = name.empty() ? nullptr : system::open_library(name.c_str(), RTLD_LAZY);
    if (handle != nullptr && dlsym(handle, symbol) != nullptr) {
      return handle;
    }
  }
  return nullptr;
}

/// For a BLIS that hides its own functions, as Debian's does, or that was given a count for each of
/// its loops and then reports none in all.
int blis_threads_in_environment() {
  const auto count = [](const char* name) {
    return std::clamp<long>(std::strtol(system::environment(name).c_str(), nullptr, 10), 0,
                            1 << 10);
  };
  long ways = 0;
  for (const char* loop : {"BLIS_JC_NT", "BLIS_PC_NT", "BLIS_IC_NT", "BLIS_JR_NT", "BLIS_IR_NT"}) {
    ways = count(loop) > 0 ? std::max(ways, 1L) * count(loop) : ways;
  }
  for (const long threads : {ways, count("BLIS_NUM_THREADS"), count("OMP_NUM_THREADS")}) {
    if (threads > 0) {
      return static_cast<int>(std::min(threads, 1L << 20));
    }
  }
  return 1;
}

}  // namespace

Blas::Blas(std::vector<void*> handles, Naming naming)
    : handles_(std::move(handles)), naming_(naming), dropin_(system::loaded_dropin()) {
  std::erase(handles_, nullptr);
  void* isamax = find(naming_.fortran("isamax"));
  wide_ = !naming_.suffix.empty() || (isamax != nullptr && reads_wide_integers(isamax));
  for (const Family family : all_families()) {
    if (!describe(family.routine).arguments.empty()) {
      functions_[family.index()] = find(naming_.fortran(family.operation()));
    }
  }
  for (const ScalarType scalar : scalar_types) {
    const auto typed = [&](const char* name) {
      return find(naming_.fortran(letter(scalar) + std::string(name)));
    };
    schur_routines_.at(static_cast<std::size_t>(scalar)) = {typed("gees"), typed("trsyl")};
  }
  for (const char* function : {"openblas_get_num_threads", "MKL_Get_Max_Threads",
                               "flexiblas_get_num_threads", "bli_thread_get_num_threads"}) {
    if (ask_threads_ == nullptr) {
      ask_threads_ = reinterpret_cast<int (*)()>(extension(function));
    }
  }
  void* gemm = functions_[Family{Routine::gemm, ScalarType::d}.index()];
  if (extension("bli_thread_get_num_threads") != nullptr ||
      (gemm != nullptr && file_of(gemm).find("blis") != std::string::npos)) {
    threads_at_start_ = blis_threads_in_environment();
  }
  dlerror();  // The program must not find our failed look-ups there.
}

std::shared_ptr<const Blas> Blas::system() {
  const system::QuietFloatingPoint quiet;
  return std::make_shared<Blas>(
      std::vector{library_with("dgemm_", BREAKEVEN_BLAS_LIBRARIES ":libblas.so.3"),
                  library_with("dgetrf_", BREAKEVEN_BLAS_LIBRARIES ":liblapack.so.3")},
      namings[0]);
}

void* Blas::find(const std::string& symbol) const {
  const void* dropins = dropin_ == nullptr ? nullptr : dlsym(dropin_, symbol.c_str());
  for (void* handle : handles_) {
    void* function = dlsym(handle, symbol.c_str());
    if (function != nullptr && function != dropins) {
      return function;
    }
  }
  return nullptr;
}

void* Blas::extension(const char* name) const {
  if (handles_.empty()) {
    return nullptr;
  }
  // MKL has 64-bit names for the BLAS beside the plain ones, but only one for each of these.
  void* decorated = dlsym(handles_.front(), naming_.c(name).c_str());
  return decorated != nullptr ? decorated : dlsym(handles_.front(), name);
}

bool Blas::supports(const Call& call) const {
  const Index largest = std::max({call.m, call.n, call.k, call.a.ld, call.b.ld, call.c.ld});
  const WorkSpace work = least_work_space(call);
  return functions_[family_of(call).index()] != nullptr &&
         (wide_ || std::max({static_cast<double>(largest), work.scalars, work.reals}) <=
                       std::numeric_limits<std::int32_t>::max());
}

// OpenBLAS's small sgemm for AVX-512 holds the offsets of 16 columns of c in ints.
bool Blas::is_doubtful(const Call& call) const {
  return pipeline_of(call) == Pipeline::product &&
         call.c.ld > std::numeric_limits<std::int32_t>::max() / 16;
}

Index Blas::run(const Call& call) const {
  const system::PassThrough once;
  return call_fortran(functions_[family_of(call).index()], call, wide_);
}

std::string Blas::name() const {
  void* gemm = functions_[Family{Routine::gemm, ScalarType::d}.index()];
  void* getrf = functions_[Family{Routine::getrf, ScalarType::d}.index()];
  if (gemm == nullptr) {
    return "none";
  }
  std::string name = file_of(gemm);
  const auto text = [&](const char* function) -> std::string {
    void* symbol = extension(function);
    return symbol == nullptr ? "" : reinterpret_cast<const char* (*)()>(symbol)();
  };
  if (const std::string config = text("openblas_get_config"); !config.empty()) {
    // "OpenBLAS 0.3.26 NO_LAPACKE DYNAMIC_ARCH ...". Older releases, as in PySCF, begin with flags.
    name = config.starts_with("OpenBLAS ")
               ? config.substr(0, config.find(' ', config.find(' ') + 1))
               : "OpenBLAS <0.3.4";
    name += " " + text("openblas_get_corename") + (wide_ ? " int64" : "");
  } else if (void* describe_mkl = extension("MKL_Get_Version_String")) {
    // Its symbols are in several files and under several names, any of which a program may call.
    // "Intel(R) oneAPI Math Kernel Library Version 2024.2.2-Product Build 20240823 for ..."
    std::array<char, 256> buffer{};
    reinterpret_cast<void (*)(char*, int)>(describe_mkl)(buffer.data(), buffer.size() - 1);
    std::string version = buffer.data();
    version.erase(0, version.find_first_of("0123456789"));
    name = "MKL " + version.substr(0, version.find_first_of("- "));
  } else if (getrf != nullptr && object_at(getrf) != object_at(gemm)) {
    name += " + " + file_of(getrf);
  }
  return name;
}

int Blas::threads() const {
  const int answer = ask_threads_ != nullptr ? ask_threads_() : 0;
  return answer > 0 ? answer : threads_at_start_;
}

}  // namespace breakeven::host
