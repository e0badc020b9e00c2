// Stands in for NVRTC. Its "machine code" is a marker, a length and a shared library.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>

#ifndef MAJOR_VERSION
#define MAJOR_VERSION 13
#endif

namespace {

constexpr int SUCCESS = 0, INVALID_OPTION = 5, COMPILATION_FAILED = 6;
constexpr int ARCHITECTURES[] = {75, 90, 120};

// Traps on what a GPU would fault on or get wrong: a misaligned word, an index past an array, an overflow.
constexpr char FLAGS[] =
    " -std=c++17 -O1 -w -pipe -nostdlib -fno-exceptions -shared -fPIC -fvisibility=hidden -fno-gnu-unique -ffp-contract=off -fno-strict-aliasing"
#ifndef __clang__
    // These passes take a quarter of the time, and gain little.
    " -fno-tree-pta -fno-tree-dominator-opts -fno-tree-loop-optimize -fno-dse -fno-tree-dse -fno-forward-propagate -fno-cprop-registers"
    " -fno-ipa-modref -fno-ipa-pure-const -fno-if-conversion -fno-if-conversion2 -fno-move-loop-invariants -fno-asynchronous-unwind-tables"
#endif
    " -fsanitize=alignment,bounds,signed-integer-overflow,shift-exponent,float-cast-overflow -fsanitize-undefined-trap-on-error";

constexpr char ENTRY[] = R"(
extern "C" __attribute__((visibility("default"))) const unsigned long parameter_bytes[] = {sizeof(Args), sizeof(Launch)};
extern "C" __attribute__((visibility("default"))) void enter(Machine* own, void** parameters) {
  machine = own;
  Args args;
  memcpy(&args, parameters[0], sizeof args);
  kernel(args, *static_cast<Launch*>(parameters[1]));
})";

struct Program {
  std::string source, log, image;
  bool is_ptx = false;
};

std::string take_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::remove(path.c_str());
  return {std::istreambuf_iterator<char>(file), {}};
}

int give(const std::string& text, char* to) { return std::memcpy(to, text.c_str(), text.size() + 1), SUCCESS; }

}  // namespace

extern "C" {

// The minor version keeps these kernels apart from real ones, and from older emulators', in a cache.
int nvrtcVersion(int* major, int* minor) { return *major = MAJOR_VERSION, *minor = VERSION, SUCCESS; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = std::size(ARCHITECTURES), SUCCESS; }
int nvrtcGetSupportedArchs(int* list) { return std::memcpy(list, ARCHITECTURES, sizeof ARCHITECTURES), SUCCESS; }

int nvrtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) {
  return *program = new Program{source, {}, {}}, SUCCESS;
}
int nvrtcDestroyProgram(Program** program) { return delete *program, SUCCESS; }

int nvrtcCompileProgram(Program* program, int, const char** options) {
  const char* const architecture = std::strrchr(options[0], '_') + 1;
  if (!std::count(std::begin(ARCHITECTURES), std::end(ARCHITECTURES), std::atoi(architecture))) return INVALID_OPTION;
  program->is_ptx = std::strstr(options[0], "=compute_");
  if (std::getenv("EMULATOR_REFUSES_TO_COMPILE")) return program->log = "told to refuse", COMPILATION_FAILED;
  std::string base = FOLDER "/kernel-XXXXXX";
  close(mkstemp(base.data()));
  std::ofstream(base) << program->source << ENTRY;
  const std::string command = COMPILER + std::string(FLAGS) + " -include '" FOLDER "/cuda.h' -x c++ '" + base + "' -o '" + base + ".so' 2>'" + base + ".log'";
  const bool compiled = std::system(command.c_str()) == 0;

  const std::string library = take_file(base + ".so");
  const size_t size = library.size();
  program->image = "emulated" + std::string(reinterpret_cast<const char*>(&size), sizeof size) + library;
  program->log = take_file(base + ".log");
  // The source of a failure stays, since the log points into it.
  return compiled ? std::remove(base.c_str()), SUCCESS : COMPILATION_FAILED;
}

int nvrtcGetProgramLogSize(Program* program, size_t* size) { return *size = program->log.size() + 1, SUCCESS; }
int nvrtcGetProgramLog(Program* program, char* log) { return give(program->log, log); }
int nvrtcGetPTXSize(Program* program, size_t* size) { return *size = program->image.size() + 1, SUCCESS; }
int nvrtcGetPTX(Program* program, char* image) { return give(program->image, image); }
int nvrtcGetCUBINSize(Program* program, size_t* size) { return program->is_ptx ? INVALID_OPTION : nvrtcGetPTXSize(program, size); }
int nvrtcGetCUBIN(Program* program, char* image) { return give(program->image, image); }
}
