// Each case is one header, library and client. It is compiled three times: as the old library, as
// the new one (NEW), and as a client of the old one, which ends with status 0 if all is well.
#pragma once

#if NEW
#define IF_OLD(...)
#define IF_NEW(...) __VA_ARGS__
#else
#define IF_OLD(...) __VA_ARGS__
#define IF_NEW(...)
#endif
#define OLD_OR_NEW(old, new) IF_OLD(old) IF_NEW(new)

// API exports. VISIBLE is for classes without code of their own, which a DLL does not export.
#ifndef _WIN32
#define API __attribute__((visibility("default")))
#define VISIBLE API
#elif LIBRARY
#define API __declspec(dllexport)
#define VISIBLE
#else
#define API __declspec(dllimport)
#define VISIBLE
#endif

#define CHECK(condition) if (!(condition)) return 1

// Hides an object's dynamic type from the optimizer.
template <class T> static T *opaque(T *object) {
  T *volatile hidden = object;
  return hidden;
}
