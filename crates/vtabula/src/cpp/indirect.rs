//! Results built in place, on the targets where their address is no ordinary parameter.
//!
//! The address travels in `x8` on AArch64, and the callee pops it on 32-bit x86. Rust does both for
//! a large struct, but is free to move such a result, which would break a `std::string`. So these
//! trampolines translate to and from a plain first parameter.
#![cfg(all(any(target_arch = "aarch64", target_arch = "x86"), not(target_env = "msvc")))]

use core::arch::naked_asm;

/// What [`call_indirect`] needs to know.
#[derive(Debug)]
#[repr(C)]
pub struct IndirectCall {
    /// Where the result goes.
    pub result: *mut u8,
    /// The C++ function.
    pub function: *const (),
    /// The room that the arguments take on the x86 stack.
    pub argument_bytes: usize,
}

/// Call it as `fn(&IndirectCall, arguments..)`.
///
/// # Safety
/// The arguments are the function's, and take at most seven integer registers.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_indirect() {
    naked_asm!(
        "hint #34", // A landing pad for branch target identification.
        "ldp x8, x16, [x0]",
        "mov x0, x1",
        "mov x1, x2",
        "mov x2, x3",
        "mov x3, x4",
        "mov x4, x5",
        "mov x5, x6",
        "mov x6, x7",
        "br x16",
    )
}

/// The body of a naked function that C++ calls, and that goes on to `thunk(result, arguments..)`.
#[doc(hidden)]
#[macro_export]
#[cfg(target_arch = "aarch64")]
macro_rules! __vtabula_enter_indirect {
    ($thunk:path, $argument_bytes:expr) => {
        ::core::arch::naked_asm!(
            "hint #34",
            "mov x7, x6",
            "mov x6, x5",
            "mov x5, x4",
            "mov x4, x3",
            "mov x3, x2",
            "mov x2, x1",
            "mov x1, x0",
            "mov x0, x8",
            "b {thunk}",
            thunk = sym $thunk,
        )
    };
}

/// Assembly that runs `$load` to put a byte count in `ecx`, copies that many bytes of the arguments
/// after the first into a new frame, and runs `$call`, which fills the first in.
#[doc(hidden)]
#[macro_export]
#[cfg(target_arch = "x86")]
macro_rules! __vtabula_forward_arguments {
    ($load:literal, $call:literal, $return:literal) => {
        concat!(
            ".cfi_startproc
            push ebp
            .cfi_def_cfa_offset 8
            .cfi_offset ebp, -8
            mov ebp, esp
            .cfi_def_cfa_register ebp
            mov eax, [ebp + 8]\n",
            $load,
            "\nsub esp, ecx
            sub esp, 4
            and esp, -16
            jmp 3f
            2: mov edx, [ebp + ecx + 12]
            mov [esp + ecx + 4], edx
            3: sub ecx, 4
            jns 2b\n",
            $call,
            "\nleave
            .cfi_def_cfa esp, 4\n",
            $return,
            "\n.cfi_endproc"
        )
    };
}

/// Call it as `fn(&IndirectCall, arguments..)`.
///
/// # Safety
/// The arguments are the function's.
#[cfg(target_arch = "x86")]
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn call_indirect() {
    naked_asm!(__vtabula_forward_arguments!(
        "mov ecx, [eax + 8]",
        "mov edx, [eax]\nmov [esp], edx\ncall dword ptr [eax + 4]",
        "ret"
    ))
}

/// The body of a naked function that C++ calls, and that goes on to `thunk(result, arguments..)`.
#[doc(hidden)]
#[macro_export]
#[cfg(target_arch = "x86")]
macro_rules! __vtabula_enter_indirect {
    ($thunk:path, $argument_bytes:expr) => {
        ::core::arch::naked_asm!(
            $crate::__vtabula_forward_arguments!(
                "mov ecx, {bytes}",
                "mov [esp], eax\ncall {thunk}",
                "ret 4"
            ),
            bytes = const $argument_bytes,
            thunk = sym $thunk,
        )
    };
}
