//! The values of libclang's enums (`clang-c/Index.h`), which never change between versions.

/// `CXCursorKind`
pub mod cursor {
    use std::ffi::c_int;
    use std::ops::RangeInclusive;

    pub const UNEXPOSED_DECLARATION: c_int = 1;
    pub const STRUCT: c_int = 2;
    pub const UNION: c_int = 3;
    pub const CLASS: c_int = 4;
    pub const ENUM: c_int = 5;
    pub const FIELD: c_int = 6;
    pub const ENUMERATOR: c_int = 7;
    pub const FUNCTION: c_int = 8;
    pub const VARIABLE: c_int = 9;
    pub const PARAMETER: c_int = 10;
    pub const TYPEDEF: c_int = 20;
    pub const METHOD: c_int = 21;
    pub const NAMESPACE: c_int = 22;
    pub const LINKAGE: c_int = 23;
    pub const CONSTRUCTOR: c_int = 24;
    pub const DESTRUCTOR: c_int = 25;
    pub const CONVERSION: c_int = 26;
    pub const FUNCTION_TEMPLATE: c_int = 30;
    pub const CLASS_TEMPLATE: c_int = 31;
    pub const PARTIAL_SPECIALIZATION: c_int = 32;
    pub const USING: c_int = 35;
    pub const TYPE_ALIAS: c_int = 36;
    pub const ACCESS_SPECIFIER: c_int = 39;
    pub const DECLARATIONS: RangeInclusive<c_int> = UNEXPOSED_DECLARATION..=ACCESS_SPECIFIER;
    pub const BASE_SPECIFIER: c_int = 44;
    pub const INVALID: RangeInclusive<c_int> = 70..=73;
    /// An implicit cast is one.
    pub const UNEXPOSED_EXPRESSION: c_int = 100;
    pub const MEMBER_EXPRESSION: c_int = 102;
    pub const THIS: c_int = 132;
    pub const COMPOUND_STATEMENT: c_int = 202;
    pub const RETURN: c_int = 214;
    pub const UNEXPOSED_ATTRIBUTE: c_int = 400;
    pub const FINAL: c_int = 404;
    pub const PACKED: c_int = 408;
    pub const ALIGNED: c_int = 441;
    pub const ALIAS_TEMPLATE: c_int = 601;
    pub const FRIEND: c_int = 603;
}

/// `CXTypeKind`
pub mod ty {
    use std::ffi::c_int;

    pub const INVALID: c_int = 0;
    pub const VOID: c_int = 2;
    pub const BOOL: c_int = 3;
    /// Plain `char`, where it has no sign.
    pub const CHAR_UNSIGNED: c_int = 4;
    pub const UNSIGNED_CHAR: c_int = 5;
    pub const UNSIGNED_INT128: c_int = 12;
    /// Plain `char`, where it has a sign.
    pub const CHAR_SIGNED: c_int = 13;
    pub const SIGNED_CHAR: c_int = 14;
    pub const WCHAR: c_int = 15;
    pub const SHORT: c_int = 16;
    pub const INT128: c_int = 20;
    pub const FLOAT: c_int = 21;
    pub const DOUBLE: c_int = 22;
    pub const POINTER: c_int = 101;
    pub const LVALUE_REFERENCE: c_int = 103;
    pub const RVALUE_REFERENCE: c_int = 104;
    pub const RECORD: c_int = 105;
    pub const ENUM: c_int = 106;
    pub const FUNCTION: c_int = 111;
    pub const CONSTANT_ARRAY: c_int = 112;
    pub const INCOMPLETE_ARRAY: c_int = 114;
}

/// `CX_CXXAccessSpecifier`
pub mod access {
    use std::ffi::c_int;

    pub const PROTECTED: c_int = 2;
    pub const PRIVATE: c_int = 3;
}

/// `CXCursor_ExceptionSpecificationKind`
pub mod exceptions {
    use std::ffi::c_int;

    /// `throw()`
    pub const DYNAMIC_NONE: c_int = 1;
    pub const NOEXCEPT: c_int = 4;
    /// `__declspec(nothrow)`
    pub const NO_THROW: c_int = 9;
}

/// `CXCallingConv`
pub mod convention {
    use std::ffi::c_int;

    pub const C: c_int = 1;
    pub const STDCALL: c_int = 2;
    pub const FASTCALL: c_int = 3;
    pub const THISCALL: c_int = 4;
}

/// `CXEvalResultKind`
pub mod evaluated {
    use std::ffi::c_int;

    pub const INTEGER: c_int = 1;
    pub const FLOAT: c_int = 2;
    pub const STRING: c_int = 4;
}

/// `CXRefQualifierKind`
pub mod qualifier {
    use std::ffi::c_int;

    pub const LVALUE: c_int = 1;
    pub const RVALUE: c_int = 2;
}
