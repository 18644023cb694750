struct Error {
  void* handle;
  const char* type_name;
  const char* what;
};

// What a handle points to.
struct Caught {
  std::exception_ptr exception;
  char* type_name;
  ~Caught() { std::free(type_name); }
};

// Describes the exception that is being handled.
inline void capture(Error* error) noexcept {
  Caught* caught = new Caught{std::current_exception(), nullptr};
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

inline void attempt(Error* error, void (*body)(void*), void* data) {
  try { body(data); } catch (...) { capture(error); }
}

inline void create(Error* error, const char* what) {
  try { throw std::runtime_error(what); } catch (...) { capture(error); }
}

inline void release(void* handle) { delete static_cast<Caught*>(handle); }

inline void rethrow(void* handle) {
  std::exception_ptr exception = static_cast<Caught*>(handle)->exception;
  release(handle);
  std::rethrow_exception(exception);
}

template <class T> const void* caught_as(void* handle) {
#ifndef _MSC_VER  // whose runtime rethrows a copy, which would not outlive this function
  try {
    std::rethrow_exception(static_cast<Caught*>(handle)->exception);
  } catch (const T& exception) {
    return __builtin_addressof(exception);
  } catch (...) {
  }
#endif
  return nullptr;
}

struct Exceptions {
  void (*attempt)(Error*, void (*)(void*), void*);
  void (*create)(Error*, const char*);
  void (*rethrow)(void*);
  void (*release)(void*);
  const void* (*cast)(void*, const char*);
};
