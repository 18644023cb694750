//! The part of libclang's C interface (`clang-c/Index.h`) that the reader uses.
//!
//! `clang-sys` ends at version 20, before the functions that list a template instance's members.
#![allow(non_snake_case)]

use std::ffi::{c_char, c_int, c_longlong, c_uint, c_ulong, c_ulonglong, c_void};

pub type Handle = *mut c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CXString {
    data: *const c_void,
    flags: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CXCursor {
    pub kind: c_int,
    xdata: c_int,
    data: [*const c_void; 3],
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CXType {
    pub kind: c_int,
    data: [*const c_void; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CXSourceLocation {
    data: [*const c_void; 2],
    offset: c_uint,
}

#[repr(C)]
pub struct CXUnsavedFile {
    pub name: *const c_char,
    pub contents: *const c_char,
    pub length: c_ulong,
}

pub type ChildVisitor = extern "C" fn(CXCursor, CXCursor, Handle) -> c_int;
pub type MemberVisitor = extern "C" fn(CXCursor, Handle) -> c_int;
pub type InclusionVisitor = extern "C" fn(Handle, *const CXSourceLocation, c_uint, Handle);

macro_rules! functions {
    (
        optional { $($newer:ident($($newer_parameter:ty),*) -> $newer_result:ty;)* }
        $($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*
    ) => {
        /// libclang's functions, named without their `clang_` prefix.
        pub struct Api {
            $(pub $newer: Option<unsafe extern "C" fn($($newer_parameter),*) -> $newer_result>,)*
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// Finds every function, or names the first required one that `library` lacks.
            ///
            /// # Safety
            /// `library` is a libclang.
            pub unsafe fn of(library: &'static libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {$($newer: {
                    let name = concat!("clang_", stringify!($newer));
                    // SAFETY: libclang never changes the signature of a function.
                    unsafe { library.get(name) }.ok().map(|symbol| *symbol)
                },)* $($name: {
                    let name = concat!("clang_", stringify!($name));
                    // SAFETY: libclang never changes the signature of a function.
                    *unsafe { library.get(name) }.map_err(|_| name)?
                },)*})
            }
        }
    };
}

functions! {
    // Version 21 has all of these.
    optional {
        visitCXXMethods(CXType, MemberVisitor, Handle) -> c_uint;
        visitCXXBaseClasses(CXType, MemberVisitor, Handle) -> c_uint;
        getOffsetOfBase(CXCursor, CXCursor) -> c_longlong;
        getTypePrettyPrinted(CXType, Handle) -> CXString;
    }

    Type_visitFields(CXType, MemberVisitor, Handle) -> c_uint;
    visitChildren(CXCursor, ChildVisitor, Handle) -> c_uint;

    getCString(CXString) -> *const c_char;
    disposeString(CXString);

    createIndex(c_int, c_int) -> Handle;
    disposeIndex(Handle);
    parseTranslationUnit2(
        Handle, *const c_char, *const *const c_char, c_int, *const CXUnsavedFile, c_uint, c_uint,
        *mut Handle
    ) -> c_int;
    saveTranslationUnit(Handle, *const c_char, c_uint) -> c_int;
    disposeTranslationUnit(Handle);
    getTranslationUnitCursor(Handle) -> CXCursor;
    getTranslationUnitTargetInfo(Handle) -> Handle;
    TargetInfo_getTriple(Handle) -> CXString;
    TargetInfo_dispose(Handle);
    getInclusions(Handle, InclusionVisitor, Handle);
    getFileName(Handle) -> CXString;
    getExpansionLocation(CXSourceLocation, *mut Handle, *mut c_uint, *mut c_uint, *mut c_uint);

    getNumDiagnosticsInSet(Handle) -> c_uint;
    getDiagnosticSetFromTU(Handle) -> Handle;
    getChildDiagnostics(Handle) -> Handle;
    getDiagnosticInSet(Handle, c_uint) -> Handle;
    getDiagnosticSeverity(Handle) -> c_int;
    getDiagnosticLocation(Handle) -> CXSourceLocation;
    getDiagnosticSpelling(Handle) -> CXString;

    getCursorPrintingPolicy(CXCursor) -> Handle;
    PrintingPolicy_setProperty(Handle, c_int, c_uint);
    PrintingPolicy_dispose(Handle);
    getCursorPrettyPrinted(CXCursor, Handle) -> CXString;

    getCursorSpelling(CXCursor) -> CXString;
    getCursorLocation(CXCursor) -> CXSourceLocation;
    getCursorType(CXCursor) -> CXType;
    getCursorSemanticParent(CXCursor) -> CXCursor;
    getCursorReferenced(CXCursor) -> CXCursor;
    getCanonicalCursor(CXCursor) -> CXCursor;
    getTemplateCursorKind(CXCursor) -> c_int;
    getSpecializedCursorTemplate(CXCursor) -> CXCursor;
    getCursorDefinition(CXCursor) -> CXCursor;
    getCursorAvailability(CXCursor) -> c_int;
    getExceptionSpecificationType(CXType) -> c_int;
    getCXXAccessSpecifier(CXCursor) -> c_int;
    getOverriddenCursors(CXCursor, *mut *mut CXCursor, *mut c_uint);
    disposeOverriddenCursors(*mut CXCursor);
    equalCursors(CXCursor, CXCursor) -> c_uint;
    hashCursor(CXCursor) -> c_uint;
    isCursorDefinition(CXCursor) -> c_uint;
    isInvalidDeclaration(CXCursor) -> c_uint;
    isVirtualBase(CXCursor) -> c_uint;
    getFieldDeclBitWidth(CXCursor) -> c_int;
    getEnumDeclIntegerType(CXCursor) -> CXType;
    getEnumConstantDeclValue(CXCursor) -> c_longlong;
    getEnumConstantDeclUnsignedValue(CXCursor) -> c_ulonglong;
    getTypedefDeclUnderlyingType(CXCursor) -> CXType;
    Cursor_getOffsetOfField(CXCursor) -> c_longlong;
    Cursor_Evaluate(CXCursor) -> Handle;
    EvalResult_getKind(Handle) -> c_int;
    EvalResult_isUnsignedInt(Handle) -> c_uint;
    EvalResult_getAsLongLong(Handle) -> c_longlong;
    EvalResult_getAsUnsigned(Handle) -> c_ulonglong;
    EvalResult_getAsDouble(Handle) -> f64;
    EvalResult_dispose(Handle);
    Cursor_getMangling(CXCursor) -> CXString;
    Cursor_getRawCommentText(CXCursor) -> CXString;
    Cursor_getNumArguments(CXCursor) -> c_int;
    Cursor_getArgument(CXCursor, c_uint) -> CXCursor;
    Cursor_isAnonymous(CXCursor) -> c_uint;
    Cursor_isInlineNamespace(CXCursor) -> c_uint;
    CXXMethod_isConst(CXCursor) -> c_uint;
    CXXMethod_isStatic(CXCursor) -> c_uint;
    CXXMethod_isVirtual(CXCursor) -> c_uint;
    CXXMethod_isPureVirtual(CXCursor) -> c_uint;
    CXXMethod_isDeleted(CXCursor) -> c_uint;
    CXXMethod_isDefaulted(CXCursor) -> c_uint;
    CXXMethod_isCopyAssignmentOperator(CXCursor) -> c_uint;
    CXXMethod_isMoveAssignmentOperator(CXCursor) -> c_uint;
    CXXConstructor_isCopyConstructor(CXCursor) -> c_uint;
    CXXConstructor_isMoveConstructor(CXCursor) -> c_uint;
    CXXField_isMutable(CXCursor) -> c_uint;
    CXXRecord_isAbstract(CXCursor) -> c_uint;

    getTypeSpelling(CXType) -> CXString;
    getCanonicalType(CXType) -> CXType;
    getUnqualifiedType(CXType) -> CXType;
    getPointeeType(CXType) -> CXType;
    getResultType(CXType) -> CXType;
    getArrayElementType(CXType) -> CXType;
    getArraySize(CXType) -> c_longlong;
    getNumArgTypes(CXType) -> c_int;
    getArgType(CXType, c_uint) -> CXType;
    getTypeDeclaration(CXType) -> CXCursor;
    getFunctionTypeCallingConv(CXType) -> c_int;
    isConstQualifiedType(CXType) -> c_uint;
    isFunctionTypeVariadic(CXType) -> c_uint;
    isPODType(CXType) -> c_uint;
    Type_getSizeOf(CXType) -> c_longlong;
    Type_getAlignOf(CXType) -> c_longlong;
    Type_getCXXRefQualifier(CXType) -> c_int;
    Type_getNumTemplateArguments(CXType) -> c_int;
    Type_getTemplateArgumentAsType(CXType, c_uint) -> CXType;
}
