struct vtabula_exception {
  void* handle;
  const char* type_name;
  const char* what;
};

// What a handle points to.
struct vtabula_caught {
  std::exception_ptr exception;
  char* type_name;
  ~vtabula_caught() { std::free(type_name); }
};

// Describes the exception that is being handled.
inline void vtabula_capture(vtabula_exception* error) noexcept {
  vtabula_caught* caught = new vtabula_caught{std::current_exception(), nullptr};
  // A foreign exception, or the cancellation of a thread, cannot be held.
  if (!caught->exception) std::terminate();
#ifndef _MSC_VER
  const char* mangled = abi::__cxa_current_exception_type()->name();
  caught->type_name = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
#endif
  *error = {caught, caught->type_name, nullptr};
  try {
    throw;
  } catch (const std::exception& exception) {
    error->what = exception.what();
  } catch (const char* text) {
    error->what = text;
  } catch (...) {
  }
}

inline void vtabula_attempt(vtabula_exception* error, void (*body)(void*), void* data) {
  try { body(data); } catch (...) { vtabula_capture(error); }
}

inline void vtabula_create(vtabula_exception* error, const char* what) {
  try { throw std::runtime_error(what); } catch (...) { vtabula_capture(error); }
}

inline void vtabula_release(void* handle) { delete static_cast<vtabula_caught*>(handle); }

inline void vtabula_rethrow(void* handle) {
  std::exception_ptr exception = static_cast<vtabula_caught*>(handle)->exception;
  vtabula_release(handle);
  std::rethrow_exception(exception);
}

template <class T> const void* vtabula_caught_as(void* handle) {
#ifndef _MSC_VER  // whose runtime rethrows a copy, which would not outlive this function
  try {
    std::rethrow_exception(static_cast<vtabula_caught*>(handle)->exception);
  } catch (const T& exception) {
    return __builtin_addressof(exception);
  } catch (...) {
  }
#endif
  return nullptr;
}

struct vtabula_exceptions {
  void (*attempt)(vtabula_exception*, void (*)(void*), void*);
  void (*create)(vtabula_exception*, const char*);
  void (*rethrow)(void*);
  void (*release)(void*);
  const void* (*cast)(void*, const char*);
};
