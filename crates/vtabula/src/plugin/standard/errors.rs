//! `io::Error` and `Box<dyn Error>`. The receiver cannot know the sender's type of error, so it gets
//! one that prints the same messages.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::error::Error;
use core::{fmt, iter};
use std::io::{self, ErrorKind};

use crate::plugin::description::{Piece, Type};
use crate::plugin::panic::catch_message;
use crate::plugin::pointer::{Pointee, PointerTo};
use crate::plugin::scope::Scope;
use crate::plugin::value::{Lift, Stable};

/// Ends a chain of sources that leads back into itself.
const MOST_SOURCES: usize = 100;

/// The messages of an error and of its sources, outermost first.
type Messages = Vec<String>;

/// A conversion must not unwind, so a panic in the error's own code becomes its message.
fn messages_of(error: &dyn Error) -> Messages {
    let chain = iter::successors(Some(error), |&error| error.source()).take(1 + MOST_SOURCES);
    catch_message(|| chain.map(ToString::to_string).collect()).unwrap_or_else(|panic| {
        [format!("an error that panicked when it was printed: {panic}")].into()
    })
}

/// Drops an error that has been sent. The panic hook has reported a panic in there.
fn discard<E>(error: E) {
    let _ = catch_message(|| drop(error));
}

/// What the receiver has in place of another library's error.
struct Received {
    message: String,
    source: Option<Box<Self>>,
}

impl Received {
    fn new(mut messages: Messages) -> Self {
        let mut error = Self { message: messages.pop().unwrap_or_default(), source: None };
        while let Some(message) = messages.pop() {
            error = Self { message, source: Some(Box::new(error)) };
        }
        error
    }
}

impl fmt::Display for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

impl fmt::Debug for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.message)?;
        match &self.source {
            Some(source) => write!(f, ", caused by {source:?}"),
            None => Ok(()),
        }
    }
}

impl Error for Received {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// The [`Pointee::Kind`] of `dyn Error`.
pub enum Errors {}

macro_rules! boxed_errors {
    ($($Object:ty: $spelling:literal,)*) => {$(
        // SAFETY: as the kind says.
        unsafe impl Pointee for $Object {
            type Kind = Errors;
        }

        // SAFETY: it has the form of its messages.
        unsafe impl Stable for PointerTo<Errors, Box<$Object>> {
            type Abi = <Messages as Stable>::Abi;
            const TYPE: Type = &[Piece::Text($spelling)];

            unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
                // SAFETY: the contract is the same, and the form borrows nothing.
                let form = unsafe { Self::lend(&self, scope) };
                discard(self);
                form
            }

            unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
                // SAFETY: the contract is the same.
                unsafe { messages_of(&*self.0).lower(scope) }
            }
        }

        // SAFETY: it borrows nothing.
        unsafe impl Lift<'_> for PointerTo<Errors, Box<$Object>> {
            unsafe fn lift(abi: Self::Abi, scope: Scope<'_>) -> Self {
                // SAFETY: the contract is the same.
                Self::new(Box::new(Received::new(unsafe { Messages::lift(abi, scope) })))
            }
        }
    )*};
}

boxed_errors! {
    dyn Error: "Box<dyn Error>",
    dyn Error + Send: "Box<dyn Error + Send>",
    dyn Error + Send + Sync: "Box<dyn Error + Send + Sync>",
}

macro_rules! kinds {
    ($($name:ident)*) => { &[$((ErrorKind::$name, stringify!($name))),*] };
}

/// Kinds cross by name, since their numbers change with the compiler. Any other arrives as `Other`.
const KINDS: &[(ErrorKind, &str)] = kinds! {
    NotFound PermissionDenied ConnectionRefused ConnectionReset HostUnreachable NetworkUnreachable
    ConnectionAborted NotConnected AddrInUse AddrNotAvailable NetworkDown BrokenPipe AlreadyExists
    WouldBlock NotADirectory IsADirectory DirectoryNotEmpty ReadOnlyFilesystem StaleNetworkFileHandle
    InvalidInput InvalidData TimedOut WriteZero StorageFull NotSeekable QuotaExceeded FileTooLarge
    ResourceBusy ExecutableFileBusy Deadlock CrossesDevices TooManyLinks InvalidFilename
    ArgumentListTooLong Interrupted Unsupported UnexpectedEof OutOfMemory
};

fn name_of(kind: ErrorKind) -> &'static str {
    KINDS.iter().find(|(known, _)| *known == kind).map_or("Other", |(_, name)| name)
}

fn kind_named(name: &str) -> ErrorKind {
    KINDS.iter().find(|(_, known)| *known == name).map_or(ErrorKind::Other, |(kind, _)| *kind)
}

/// The system's error code, or else the name of the kind and the messages.
type CodeOrMessages = Result<i32, (String, Messages)>;

// SAFETY: it has the form of `CodeOrMessages`.
unsafe impl Stable for io::Error {
    type Abi = <CodeOrMessages as Stable>::Abi;
    const TYPE: Type = &[Piece::Text("io::Error")];

    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same, and the form borrows nothing.
        let form = unsafe { Self::lend(&self, scope) };
        discard(self);
        form
    }

    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        let parts: CodeOrMessages =
            self.raw_os_error().ok_or_else(|| (name_of(self.kind()).into(), messages_of(self)));
        // SAFETY: the contract is the same.
        unsafe { parts.lower(scope) }
    }
}

// SAFETY: it borrows nothing.
unsafe impl Lift<'_> for io::Error {
    unsafe fn lift(abi: Self::Abi, scope: Scope<'_>) -> Self {
        // SAFETY: the contract is the same.
        match unsafe { CodeOrMessages::lift(abi, scope) } {
            Ok(code) => Self::from_raw_os_error(code),
            Err((kind, messages)) => Self::new(kind_named(&kind), Received::new(messages)),
        }
    }
}
