# shellcheck shell=bash
# Sourced by the checks. Runs the MSVC ABI without Microsoft's tools: clang and lld build for it, and
# Wine runs the result.
#
#   on_wine cargo test -p some-package
#
# There are no C++ standard headers, and `type_info` has a dummy vtable.
source "$(dirname "${BASH_SOURCE[0]}")/toolchains.sh"

WINDOWS_LIBRARIES=$TOOLS/windows

# import_library DLL, with the names to import on standard input
import_library() {
  { echo "LIBRARY $1.dll" && echo EXPORTS && cat; } >"$1.def"
  llvm-dlltool-19 -m i386:x86-64 -d "$1.def" -l "$1.a"
}

# Builds a stand-in for the C runtime in $WINDOWS_LIBRARIES, once. It imports from Wine's msvcr120.dll,
# because MinGW's libmsvcrt.a lacks __CxxFrameHandler3.
windows_libraries() (
  mkdir -p "$WINDOWS_LIBRARIES" && cd "$WINDOWS_LIBRARIES"
  exec 9>lock && flock 9
  [[ -e complete ]] && return
  for library in kernel32 ntdll userenv ws2_32 dbghelp advapi32; do
    cp "$(dpkg -L mingw-w64-x86-64-dev | grep "/lib$library.a$")" "$library.lib"
  done
  llvm-readobj-19 --coff-exports "$(dpkg -L libwine | grep 'msvcr120.dll$')" |
    sed -n 's/^ *Name: //p' | import_library msvcr120
  echo __chkstk | import_library ntdll
  cat >start.c <<'END'
#define IN(name) __attribute__((section(name)))
int _fltused, _tls_index, main(int, char **);
IN(".tls") char tls_start;
IN(".tls$ZZZ") char tls_end;
IN(".CRT$XLA") void *const callbacks_start;
IN(".CRT$XLZ") void *const callbacks_end;
IN(".CRT$XCA") void *const constructors_start;
IN(".CRT$XCZ") void *const constructors_end;
const void *const _tls_used[5] = {&tls_start, &tls_end, &_tls_index, &callbacks_start + 1};
void *type_info __asm__("??_7type_info@@6B@");
void _initterm(const void *, const void *), exit(int), abort(void);
void __std_terminate(void) { abort(); }
void mainCRTStartup(void) {
  _initterm(&constructors_start, &constructors_end);
  exit(main(0, 0));
}
END
  # The operators that came after msvcr120: sized and aligned.
  cat >operators.cpp <<'END'
namespace std { enum class align_val_t : size_t {}; }
extern "C" void *_aligned_malloc(size_t, size_t), _aligned_free(void *);
void operator delete(void *memory, size_t) noexcept { operator delete(memory); }
void *operator new(size_t size, std::align_val_t align) { return _aligned_malloc(size, size_t(align)); }
void operator delete(void *memory, std::align_val_t) noexcept { _aligned_free(memory); }
void operator delete(void *memory, size_t, std::align_val_t) noexcept { _aligned_free(memory); }
END
  # Rust's standard library needs ProcessPrng, which Wine 8 lacks.
  cat >random.c <<'END'
char SystemFunction036(void *, unsigned);
__declspec(dllexport) int ProcessPrng(void *bytes, size_t size) { return SystemFunction036(bytes, size); }
END
  clang-19 --target=x86_64-pc-windows-msvc -O1 -c start.c random.c
  clang++-19 --target=x86_64-pc-windows-msvc -O1 -std=c++17 -fno-exceptions -w -c operators.cpp
  llvm-lib-19 -out:msvcrt.lib start.o operators.o msvcr120.a ntdll.a
  lld-link-19 -dll -noentry random.o advapi32.lib -out:bcryptprimitives.dll
  touch complete
)

# Runs a command with what lld-link and wine need.
with_wine() {
  windows_libraries
  WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEPATH=$WINDOWS_LIBRARIES LIB=$WINDOWS_LIBRARIES "$@"
}

on_wine() {
  CXX=clang++-19 AR=llvm-lib-19 CXXFLAGS=-fno-threadsafe-statics \
    CARGO_BUILD_TARGET=x86_64-pc-windows-msvc CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine \
    CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=lld-link-19 with_wine with_rust 1.95 "$@"
}
