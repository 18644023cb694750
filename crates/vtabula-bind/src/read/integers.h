// Stands in for <cstddef>, <cstdint> and their C forms on a target whose headers are not installed.
#ifndef VTABULA_INTEGERS
#define VTABULA_INTEGERS
#define NULL __null
#define VTABULA_NAME(name, type) typedef type name; namespace std { using ::name; }
VTABULA_NAME(size_t, __SIZE_TYPE__)
VTABULA_NAME(ptrdiff_t, __PTRDIFF_TYPE__)
VTABULA_NAME(nullptr_t, decltype(nullptr))
VTABULA_NAME(int8_t, __INT8_TYPE__)
VTABULA_NAME(int16_t, __INT16_TYPE__)
VTABULA_NAME(int32_t, __INT32_TYPE__)
VTABULA_NAME(int64_t, __INT64_TYPE__)
VTABULA_NAME(intmax_t, __INTMAX_TYPE__)
VTABULA_NAME(intptr_t, __INTPTR_TYPE__)
VTABULA_NAME(uint8_t, __UINT8_TYPE__)
VTABULA_NAME(uint16_t, __UINT16_TYPE__)
VTABULA_NAME(uint32_t, __UINT32_TYPE__)
VTABULA_NAME(uint64_t, __UINT64_TYPE__)
VTABULA_NAME(uintmax_t, __UINTMAX_TYPE__)
VTABULA_NAME(uintptr_t, __UINTPTR_TYPE__)
#endif
