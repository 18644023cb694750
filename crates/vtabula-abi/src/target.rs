//! The platforms whose layouts the engine knows.

use std::fmt;
use std::str::FromStr;

use crate::Primitive;

/// A family of rules for laying out classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Abi {
    /// The Itanium C++ ABI: GCC and Clang on Linux, the BSDs and Apple's systems.
    Itanium,
    /// The ABI of Microsoft's compiler and of `clang-cl`.
    Msvc,
}

/// A processor architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arch {
    /// 32-bit x86.
    X86,
    /// 64-bit x86.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

/// A group of operating systems that agree on layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Platform {
    /// Linux and the BSDs.
    SystemV,
    /// macOS, iOS and their relatives.
    Apple,
    /// Windows with the MSVC ABI.
    Msvc,
}

/// Size and alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// `sizeof`.
    pub size: u64,
    /// The alignment as a member of a class.
    pub align: u64,
}

/// What to lay classes out for: one of [`Target::ALL`].
///
/// It parses from Rust's and Clang's target triples, and displays as a triple that both accept.
///
/// ```
/// use vtabula_abi::{Abi, Primitive, Target};
///
/// let target: Target = "x86_64-pc-windows-msvc".parse()?;
/// assert_eq!(target.abi(), Abi::Msvc);
/// assert_eq!(target.extent(Primitive::Long).size, 4);
/// assert_eq!("arm64-apple-macos13".parse(), Ok(Target::AARCH64_APPLE));
/// # Ok::<(), vtabula_abi::UnknownTarget>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    arch: Arch,
    platform: Platform,
    triple: &'static str,
}

impl Target {
    /// Linux and the BSDs on x86-64.
    pub const X86_64_LINUX: Self =
        Self::new(Arch::X86_64, Platform::SystemV, "x86_64-unknown-linux-gnu");
    /// Linux and the BSDs on 32-bit x86.
    pub const I686_LINUX: Self = Self::new(Arch::X86, Platform::SystemV, "i686-unknown-linux-gnu");
    /// Linux and the BSDs on AArch64.
    pub const AARCH64_LINUX: Self =
        Self::new(Arch::Aarch64, Platform::SystemV, "aarch64-unknown-linux-gnu");
    /// macOS on x86-64.
    pub const X86_64_APPLE: Self = Self::new(Arch::X86_64, Platform::Apple, "x86_64-apple-darwin");
    /// macOS and iOS on Apple silicon.
    pub const AARCH64_APPLE: Self =
        Self::new(Arch::Aarch64, Platform::Apple, "aarch64-apple-darwin");
    /// Windows on x64.
    pub const X86_64_MSVC: Self = Self::new(Arch::X86_64, Platform::Msvc, "x86_64-pc-windows-msvc");
    /// Windows on 32-bit x86.
    pub const I686_MSVC: Self = Self::new(Arch::X86, Platform::Msvc, "i686-pc-windows-msvc");
    /// Windows on ARM64.
    pub const AARCH64_MSVC: Self =
        Self::new(Arch::Aarch64, Platform::Msvc, "aarch64-pc-windows-msvc");

    /// Every target that the engine knows.
    pub const ALL: [Self; 8] = [
        Self::X86_64_LINUX,
        Self::I686_LINUX,
        Self::AARCH64_LINUX,
        Self::X86_64_APPLE,
        Self::AARCH64_APPLE,
        Self::X86_64_MSVC,
        Self::I686_MSVC,
        Self::AARCH64_MSVC,
    ];

    const fn new(arch: Arch, platform: Platform, triple: &'static str) -> Self {
        Self { arch, platform, triple }
    }

    /// The processor architecture.
    pub const fn arch(self) -> Arch {
        self.arch
    }

    /// The group of operating systems.
    pub const fn platform(self) -> Platform {
        self.platform
    }

    /// The triple that stands for this target.
    pub const fn triple(self) -> &'static str {
        self.triple
    }

    /// The family of layout rules.
    pub const fn abi(self) -> Abi {
        match self.platform {
            Platform::SystemV | Platform::Apple => Abi::Itanium,
            Platform::Msvc => Abi::Msvc,
        }
    }

    /// The size of a pointer, and so of a vptr and of a vtable entry.
    pub const fn pointer_size(self) -> u64 {
        match self.arch {
            Arch::X86 => 4,
            Arch::X86_64 | Arch::Aarch64 => 8,
        }
    }

    /// The size of a primitive type, and its alignment as a member of a class.
    pub fn extent(self, primitive: Primitive) -> Extent {
        use Primitive::*;
        let size = match (primitive, self.platform, self.arch) {
            (Bool | Char, ..) => 1,
            (Short, ..) | (WChar, Platform::Msvc, _) => 2,
            (Int | Float | WChar, ..) | (Long, Platform::Msvc, _) => 4,
            (LongLong | Double, ..) => 8,
            (Long | Pointer | Reference, ..) => self.pointer_size(),
            (LongDouble, Platform::Msvc, _) | (LongDouble, Platform::Apple, Arch::Aarch64) => 8,
            (LongDouble, _, Arch::X86) => 12,
            (LongDouble | Int128, ..) => 16,
        };
        let capped = self == Self::I686_LINUX && primitive != Int128;
        Extent { size, align: if capped { size.min(4) } else { size } }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.triple)
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(triple: &str) -> Result<Self, UnknownTarget> {
        let (arch, system) = triple.split_once('-').unwrap_or((triple, ""));
        let arch = match arch {
            "x86" | "i386" | "i486" | "i586" | "i686" => Some(Arch::X86),
            "x86_64" | "x86_64h" | "amd64" => Some(Arch::X86_64),
            "aarch64" | "arm64" | "arm64e" => Some(Arch::Aarch64),
            _ => None,
        };
        let platform = arch.and_then(|arch| platform(arch, system));
        Self::ALL
            .into_iter()
            .find(|target| Some(target.arch) == arch && Some(target.platform) == platform)
            .ok_or_else(|| UnknownTarget(triple.to_owned()))
    }
}

/// Reads what follows the architecture in a triple.
fn platform(arch: Arch, system: &str) -> Option<Platform> {
    let has = |names: &[&str]| {
        system.split('-').any(|part| names.iter().any(|name| part.starts_with(name)))
    };
    let has_narrow_pointers = system.ends_with("x32") || system.ends_with("ilp32");
    // Android shortens `long double` on 32-bit x86.
    if has_narrow_pointers || (arch == Arch::X86 && has(&["android"])) {
        None
    } else if has(&["linux", "freebsd", "netbsd", "openbsd", "dragonfly"]) {
        Some(Platform::SystemV)
    } else if has(&["darwin", "macos", "ios", "tvos", "visionos"]) {
        Some(Platform::Apple)
    } else if has(&["windows"]) && (has(&["msvc"]) || system.ends_with("windows")) {
        Some(Platform::Msvc)
    } else {
        None
    }
}

/// A triple for which the engine has no rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget(pub String);

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = Target::ALL.map(Target::triple).join(", ");
        write!(f, "C++ layout is not known for the target {:?}; it is known for {known}", self.0)
    }
}

impl std::error::Error for UnknownTarget {}
