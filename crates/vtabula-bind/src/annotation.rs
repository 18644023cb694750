//! What a header cannot say.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::text::identifier;

/// Facts about a function or a class, given through [`Builder::annotate`](crate::Builder::annotate).
///
/// Most are promises that nothing can check. A wrong one leads to undefined behaviour, just as a
/// wrong `unsafe extern` block does.
///
/// A `pointer` is the name of a parameter, its position counted from 0, or `"return"`. A *plain
/// struct* is a trivially copyable struct, which Rust gets as `#[repr(C)]` and `Copy`.
///
/// An annotation also parses from, and prints as, the list that the `vtabula` command takes:
///
/// ```
/// use vtabula_bind::Annotation;
///
/// let facts = Annotation::default().safe().throws().owned("return");
/// assert_eq!("safe,throws,owned=return".parse::<Annotation>()?, facts);
/// # Ok::<(), vtabula_bind::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Annotation {
    pub(crate) safe: bool,
    /// `safe` was said of the function's class.
    pub(crate) has_safe_class: bool,
    pub(crate) safe_iter: bool,
    pub(crate) throws: bool,
    pub(crate) steady: bool,
    /// `steady` was said of the function's class.
    pub(crate) has_steady_class: bool,
    pub(crate) skip: bool,
    pub(crate) deletes_this: bool,
    pub(crate) send: bool,
    pub(crate) sync: bool,
    pub(crate) single_thread: bool,
    pub(crate) rename: Option<String>,
    pub(crate) existing: Option<String>,
    pub(crate) pointers: Vec<(String, Pointer)>,
}

/// What an annotation calls a function's result.
pub(crate) const RESULT: &str = "return";

/// A fact about a pointer or reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pointer {
    Owned,
    NonNull,
    Nullable,
    Exclusive,
    /// Only of a result.
    Static,
}

impl Pointer {
    /// Whether the fact can be said of a C++ reference too.
    pub fn fits_reference(self) -> bool {
        matches!(self, Self::Exclusive | Self::Static)
    }
}

impl Annotation {
    /// The function can be called without `unsafe`.
    ///
    /// You promise that no call from safe Rust leads to undefined behaviour. So the function keeps the
    /// address of no borrowed argument, returns no object that points into one, and changes no object
    /// that may be `const` in C++.
    ///
    /// On a class, this covers the functions that the class introduces, but not one whose declaration
    /// shows a risk: it takes a raw pointer, even within a struct, returns a reference, or has a
    /// field in which to keep a borrowed argument. Nor does it cover an implicit copy that duplicates a
    /// pointer, or data that a destructor releases. Annotate each of those by name.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder.annotate("tinyxml2::XMLDocument::ErrorID", |it| it.safe());
    /// ```
    pub fn safe(self) -> Self {
        Self { safe: true, ..self }
    }

    /// The class's `iter()` is safe, and a reference to it works in a `for` loop. You promise that:
    ///
    /// - no safe call changes or destroys the range, or an item that is in use;
    /// - no item lies within C++'s iterator;
    /// - no item that comes by value points into the range or that iterator;
    /// - every object that safe Rust can have may be walked.
    pub fn safe_iter(self) -> Self {
        Self { safe_iter: true, ..self }
    }

    /// The function may throw, so it returns a `Result`. On a class, this covers each function that is
    /// not `noexcept`.
    ///
    /// An exception that leaves any other function unwinds through its Rust callers.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder.annotate("YAML::LoadFile", |it| it.throws());
    /// ```
    pub fn throws(self) -> Self {
        Self { throws: true, ..self }
    }

    /// An override or closure gets a number or plain struct that C++ passes by `const&` as a `&T`, and
    /// not as a `*const T`. You promise that nothing changes the value until that call returns.
    ///
    /// On a class, this covers the virtual functions that the class introduces.
    pub fn steady(self) -> Self {
        Self { steady: true, ..self }
    }

    /// Leaves the function out, or each function of the class. A virtual one keeps its slot.
    pub fn skip(self) -> Self {
        Self { skip: true, ..self }
    }

    /// The method may `delete this`, so its receiver is a raw pointer.
    pub fn deletes_this(self) -> Self {
        Self { deletes_this: true, ..self }
    }

    /// The class, and every class derived from it, may move between threads.
    pub fn send(self) -> Self {
        Self { send: true, ..self }
    }

    /// The class, and every class derived from it, may be used from several threads at once.
    pub fn sync(self) -> Self {
        Self { sync: true, ..self }
    }

    /// C++ uses a subclass only on the thread that made it, so it need not be `Send` or `Sync`.
    pub fn single_thread(self) -> Self {
        Self { single_thread: true, ..self }
    }

    /// Sets the name in Rust.
    pub fn rename(self, name: &str) -> Self {
        Self { rename: Some(name.to_owned()), ..self }
    }

    /// Uses the Rust type at `path`, such as one from cxx or bindgen, for this C++ type.
    ///
    /// You promise that every value that C++ gives is valid for the Rust type.
    pub fn existing(self, path: &str) -> Self {
        Self { existing: Some(path.to_owned()), ..self }
    }

    /// The pointer passes ownership: `T*` becomes `Option<Own<T>>`, or `Own<T>` if it is also
    /// [non-null](Self::non_null). For a `T**`, this describes the inner pointer.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// // For `Iterator* NewIterator(..)`, whose caller must delete the result.
    /// let builder = builder.annotate("leveldb::DB::NewIterator", |it| it.owned("return"));
    /// ```
    pub fn owned(self, pointer: &str) -> Self {
        self.pointer(pointer, Pointer::Owned)
    }

    /// The pointer is never null, so a `T*` becomes `&T`. A method's result then borrows from `self`.
    ///
    /// It becomes `NonNull<T>` where Rust's rules for references may not hold: if it leads to a
    /// number, which may be the first of an array, or to a plain struct that C++ may change.
    pub fn non_null(self, pointer: &str) -> Self {
        self.pointer(pointer, Pointer::NonNull)
    }

    /// The pointer is null or valid. It becomes an `Option` of what [`non_null`](Self::non_null) gives.
    pub fn nullable(self, pointer: &str) -> Self {
        self.pointer(pointer, Pointer::Nullable)
    }

    /// The parameter, a `T&` or a `T*`, becomes `&mut T`, where `T` is a number, an enum, a pointer,
    /// a plain struct or an array of these. One that is declared as `T[N]` becomes `&mut [T; N]`. This
    /// suits a parameter through which C++ gives a result.
    ///
    /// You promise that C++ uses only that one value, and only during the call. Safe Rust can implement
    /// a virtual function or a `std::function`, so for these you also promise that C++ passes the
    /// address of an initialized value, which nothing else uses meanwhile. That value must not be a
    /// base of a larger object, or a `[[no_unique_address]]` field, because Rust overwrites its
    /// padding too.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// // For `bool parse(char digit, int& value)`: `fn parse(digit: c_char, value: &mut i32) -> bool`
    /// let builder = builder.annotate("parse", |it| it.safe().exclusive("value"));
    /// ```
    pub fn exclusive(self, parameter: &str) -> Self {
        self.pointer(parameter, Pointer::Exclusive)
    }

    /// The result leads to an object that is never destroyed while Rust code runs, such as a singleton.
    /// A `T&` becomes `&'static T`, and a pointer to a class or struct `Option<&'static T>`, unless it
    /// is also [non-null](Self::non_null).
    ///
    /// Only a class may change. Anything else must be `const`, and you promise that it never changes:
    /// a number, an enum, a pointer, a plain struct, a `unique_ptr` or an [existing](Self::existing) type.
    ///
    /// Every thread can get the object, so add [`safe`](Self::safe) only if every safe use of it can
    /// run on several threads at once.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// // For `static const Geodesic& WGS84()`: `fn wgs84() -> &'static Geodesic`
    /// let builder = builder.annotate("Geodesic::WGS84", |it| it.safe().returns_static());
    /// ```
    pub fn returns_static(self) -> Self {
        self.pointer(RESULT, Pointer::Static)
    }

    fn pointer(mut self, pointer: &str, fact: Pointer) -> Self {
        self.pointers.push((pointer.to_owned(), fact));
        self
    }

    /// Adds the facts of `other`.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.safe |= other.safe;
        self.has_safe_class |= other.has_safe_class;
        self.safe_iter |= other.safe_iter;
        self.throws |= other.throws;
        self.steady |= other.steady;
        self.has_steady_class |= other.has_steady_class;
        self.skip |= other.skip;
        self.deletes_this |= other.deletes_this;
        self.send |= other.send;
        self.sync |= other.sync;
        self.single_thread |= other.single_thread;
        self.rename = other.rename.clone().or(self.rename.take());
        self.existing = other.existing.clone().or(self.existing.take());
        self.pointers.extend_from_slice(&other.pointers);
    }

    /// The facts that can change a shim's name or signature, if there are any.
    pub(crate) fn bearing_on_shims(&self) -> Option<Self> {
        let Self { throws, skip, rename, existing, .. } = self.clone();
        let facts = Self { throws, skip, rename, existing, ..Self::default() };
        (facts != Self::default()).then_some(facts)
    }

    /// With the facts of `other`, if there is one.
    pub(crate) fn with(mut self, other: Option<&Self>) -> Self {
        if let Some(other) = other {
            self.merge(other);
        }
        self
    }

    /// Whether it has a fact that cannot be said of a function.
    pub(crate) fn describes_only_types(&self) -> bool {
        self.safe_iter || self.send || self.sync || self.single_thread || self.existing.is_some()
    }

    /// Checks that the names in it are Rust's. `subject` is what it is said of.
    pub(crate) fn check_names(&self, subject: &str) -> Result<(), Error> {
        let is_step = |step: &str| identifier(step) == step || ["crate", "super"].contains(&step);
        let bad_name = self.rename.as_ref().filter(|&word| identifier(word) != *word);
        let bad_path = self
            .existing
            .as_ref()
            .filter(|path| !path.trim_start_matches("::").split("::").all(is_step));
        match bad_name.or(bad_path) {
            Some(word) => Err(Error::Request(format!("for `{subject}`: {word:?} is no Rust name"))),
            None => Ok(()),
        }
    }

    pub(crate) fn facts_about(&self, pointer: &str) -> Vec<Pointer> {
        self.pointers.iter().filter(|(name, _)| name == pointer).map(|&(_, fact)| fact).collect()
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = [
            (self.safe, "safe"),
            (self.safe_iter, "safe_iter"),
            (self.throws, "throws"),
            (self.steady, "steady"),
            (self.skip, "skip"),
            (self.deletes_this, "deletes_this"),
            (self.send, "send"),
            (self.sync, "sync"),
            (self.single_thread, "single_thread"),
        ];
        let set = flags.into_iter().filter(|&(is_set, _)| is_set);
        let mut words: Vec<_> = set.map(|(_, word)| word.to_owned()).collect();
        words.extend(self.rename.iter().map(|name| format!("rename={name}")));
        words.extend(self.existing.iter().map(|path| format!("existing={path}")));
        words.extend(self.pointers.iter().map(|(pointer, fact)| match fact {
            Pointer::Owned => format!("owned={pointer}"),
            Pointer::NonNull => format!("non_null={pointer}"),
            Pointer::Nullable => format!("nullable={pointer}"),
            Pointer::Exclusive => format!("exclusive={pointer}"),
            Pointer::Static => "returns_static".to_owned(),
        }));
        f.write_str(&words.join(","))
    }
}

/// What a list of facts may hold.
const WORDS: &str = "safe, safe_iter, throws, steady, skip, deletes_this, send, sync, single_thread, \
    rename=NAME, existing=PATH, owned=POINTER, non_null=POINTER, nullable=POINTER, \
    exclusive=PARAMETER, returns_static";

impl FromStr for Annotation {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut facts = Self::default();
        for word in list.split(',').map(str::trim) {
            facts = match word.split_once('=').unwrap_or((word, "")) {
                ("safe", "") => facts.safe(),
                ("safe_iter", "") => facts.safe_iter(),
                ("throws", "") => facts.throws(),
                ("steady", "") => facts.steady(),
                ("skip", "") => facts.skip(),
                ("deletes_this", "") => facts.deletes_this(),
                ("send", "") => facts.send(),
                ("sync", "") => facts.sync(),
                ("single_thread", "") => facts.single_thread(),
                ("returns_static", "") => facts.returns_static(),
                ("rename", name) => facts.rename(name),
                ("existing", path) => facts.existing(path),
                ("owned", pointer) => facts.owned(pointer),
                ("non_null", pointer) => facts.non_null(pointer),
                ("nullable", pointer) => facts.nullable(pointer),
                ("exclusive", parameter) => facts.exclusive(parameter),
                _ => return Err(Error::Request(format!("{word:?} is none of {WORDS}"))),
            };
        }
        Ok(facts)
    }
}
