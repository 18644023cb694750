//! Loads a plugin, checks its functions, and unloads it.

use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use std::path::{Path, PathBuf};

use vtabula_description::{Description, compare, find, is_truncated};

use super::allocator::{self, Connect};
use super::call::Entry;
use super::description::Type;
use super::error::Error;
use super::file::LoadedCopy;
use super::function::{Export, Function, Inferred, Name};
use super::object::Library;
use super::thread_exit;
use super::writer::{describe, target};

/// A library with functions that have [`#[export]`](crate::export).
///
/// Dropping it leaves the library loaded, so its objects and functions stay good.
///
/// ```no_run
/// use vtabula::plugin::Plugin;
///
/// // SAFETY: the user trusts this file.
/// let plugin = unsafe { Plugin::load("plugins/libwords.so") }?;
/// let count = plugin.function::<fn(&str) -> usize>("count_words")?;
/// assert_eq!(count.call(("two words",)), 2);
/// # Ok::<(), vtabula::plugin::Error>(())
/// ```
#[derive(Clone)]
pub struct Plugin(Arc<Loaded>);

/// Each [`Plugin`] and [`Function`] holds a count of this.
pub(super) struct Loaded {
    path: PathBuf,
    copy: LoadedCopy,
    /// Invariant: there is at least one.
    functions: Vec<String>,
}

impl Plugin {
    /// Loads the file as it is now. Each call gives a library of its own, with its own statics. So a
    /// rebuilt file gives the new code, while the objects of the old one keep theirs.
    ///
    /// The file is read first. If it is no plugin, or one for another target, none of its code runs.
    ///
    /// # Safety
    /// A plugin runs with the host's rights, from its initializers on. Its `unsafe` code must be
    /// sound, and the file must be as a compiler wrote it.
    pub unsafe fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        // SAFETY: the contract is the same.
        unsafe { Self::load_path(path.as_ref().to_owned()) }
    }

    unsafe fn load_path(path: PathBuf) -> Result<Self, Error> {
        let bytes = match std::fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) => return Err(Error::Read { path, cause }),
        };
        if is_truncated(&bytes) {
            let reason = "the file is incomplete; it may still be being written".to_owned();
            return Err(Error::Load { path, reason });
        }
        let mut functions = functions_for_this_target(&path, &bytes)?;
        // SAFETY: the contract is that of `load`.
        let copy = match unsafe { LoadedCopy::of(&path, &bytes) } {
            Ok(copy) => copy,
            Err(reason) => return Err(Error::Load { path, reason }),
        };
        // The file may hold other libraries' descriptions, as data.
        functions.retain(|name| find_export(&copy, name).is_some());
        if functions.is_empty() {
            return Err(Error::NotAPlugin { path });
        }
        offer_allocator(&copy);
        Ok(Self(Arc::new(Loaded { path, copy, functions })))
    }

    /// The path that it was loaded from.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The names of its functions, in alphabetical order.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.0.functions.iter().map(String::as_str)
    }

    /// Finds a function, and checks that it has the type `F`, as in
    /// `plugin.function::<fn(&str) -> Box<dyn Filter>>("make_filter")`. The check covers every struct,
    /// enum and interface that `F` reaches. `name` is a string.
    pub fn function<F>(
        &self,
        name: impl Name<F, dyn Inferred<Arguments = impl Sized>>,
    ) -> Result<Function<F>, Error> {
        self.function_by_name(name)
    }

    fn function_by_name<F, A: ?Sized, N: Name<F, A>>(&self, name: N) -> Result<Function<F>, Error> {
        let entry = self.0.checked_entry(name.as_ref(), N::TYPE)?;
        // SAFETY: the descriptions agree.
        Ok(unsafe { Function::new(entry, N::arguments(), Arc::clone(&self.0)) })
    }

    /// Has the system unload the library. That is refused while any of its objects is owned through a
    /// proxy or a [`Bag`](super::Bag), and while any [`Function`] or clone of this `Plugin` lives.
    ///
    /// The library stays in memory if it has left code to run when a thread ends, as `std` does on Unix
    /// for `thread::current()`, channels and new threads. Where that cannot be seen, it stays too: on
    /// Unix without glibc 2.34 or later.
    ///
    /// # Safety
    /// - Nothing else that points into the library is used again: no `&'static` that it gave out, no
    ///   thread that it started, and no handler that it registered with the system.
    /// - No plugin that it has loaded itself, and that uses [its allocator](crate::use_host_allocator),
    ///   runs again.
    /// - No destructor of its thread-locals that is still to run uses `thread::current()` or a channel,
    ///   or starts a thread.
    pub unsafe fn unload(self) -> Result<(), InUse> {
        // With no functions and no objects, nothing is left that could make more objects.
        let loaded = Arc::try_unwrap(self.0).map_err(|loaded| InUse::new(Self(loaded)))?;
        if loaded.objects() > 0 {
            return Err(InUse::new(Self(Arc::new(loaded))));
        }
        if !thread_exit::may_have_destructor(loaded.library().cast()) {
            loaded.copy.unload();
        }
        Ok(())
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Loaded { path, functions, .. } = &*self.0;
        f.debug_struct("Plugin").field("path", path).field("functions", functions).finish()
    }
}

/// The names that the file's descriptions give. A universal Mach-O file has several targets.
fn functions_for_this_target(path: &Path, bytes: &[u8]) -> Result<Vec<String>, Error> {
    let (path, host) = (path.to_owned(), target());
    let descriptions = match find(bytes) {
        Ok(descriptions) => descriptions,
        Err(cause) => return Err(Error::Description { path, cause }),
    };
    let (ours, mut others): (Vec<_>, Vec<_>) =
        descriptions.into_iter().partition(|description| description.target == host);
    if !ours.is_empty() {
        let mut names = Vec::from_iter(ours.into_iter().map(|ours| ours.function.name));
        names.dedup();
        return Ok(names);
    }
    Err(match others.pop() {
        Some(other) => Error::Target { path, host, plugin: other.target },
        None => Error::NotAPlugin { path },
    })
}

fn find_export<'a>(copy: &'a LoadedCopy, name: &str) -> Option<&'a Export> {
    let symbol = format!("{}{name}", crate::__plugin_symbol!(""));
    // SAFETY: only `#[export]` makes such a symbol, and the library stays while `copy` does.
    unsafe { copy.library.get::<*const Export>(symbol).ok()?.as_ref() }
}

/// Lets a plugin that has `use_host_allocator!` allocate from this library.
fn offer_allocator(copy: &LoadedCopy) {
    // SAFETY: only that macro makes the symbol. By the contract of `unload`, this library's allocator
    // stays for as long as the plugin runs.
    unsafe {
        if let Ok(connect) = copy.library.get::<*const Connect>(crate::__plugin_connect_symbol!()) {
            connect.read()(allocator::owner());
        }
    }
}

impl Loaded {
    fn library(&self) -> *const Library {
        find_export(&self.copy, &self.functions[0])
            .expect("it was found when it was loaded")
            .library
    }

    fn objects(&self) -> usize {
        // SAFETY: it points to a static of the plugin's.
        unsafe { &*self.library() }.objects()
    }

    /// The function `name`, if its description agrees with `signature`.
    fn checked_entry(&self, name: &str, signature: Type) -> Result<Entry, Error> {
        let path = || self.path.clone();
        let is_listed = self.functions.iter().any(|listed| listed == name);
        let Some(export) = find_export(&self.copy, name).filter(|_| is_listed) else {
            let exported = self.functions.clone();
            return Err(Error::Missing { path: path(), name: name.to_owned(), exported });
        };
        let parse = |text: &str| {
            Description::parse(text.trim_matches('\0'))
                .map_err(|cause| Error::Description { path: path(), cause })
        };
        // Of the file's descriptions with this name, this one is the function's own.
        let plugin = parse(&String::from_utf8_lossy(export.description()))?;
        let mismatches = compare(&parse(&describe(name, signature))?, &plugin).mismatches;
        if !mismatches.is_empty() {
            return Err(Error::Mismatch { path: path(), name: name.to_owned(), mismatches });
        }
        Ok(export.entry)
    }
}

/// Why [`Plugin::unload`] refused.
#[derive(Debug)]
#[non_exhaustive]
pub struct InUse {
    /// The plugin, which is still loaded.
    pub plugin: Plugin,
    /// How many of its objects live.
    pub objects: usize,
    /// How many [`Function`]s and other clones of the `Plugin` live.
    pub functions: usize,
}

impl InUse {
    fn new(plugin: Plugin) -> Self {
        Self { objects: plugin.0.objects(), functions: Arc::strong_count(&plugin.0) - 1, plugin }
    }
}

impl fmt::Display for InUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { plugin, objects, functions } = self;
        write!(
            f,
            "{} is in use (objects: {objects}, functions and clones: {functions})",
            plugin.path().display()
        )
    }
}

impl core::error::Error for InUse {}
