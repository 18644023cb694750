//! Says what to bind.

use std::fmt;
use std::path::PathBuf;

use crate::read::{self, Source};
use crate::text::{printable, stable_hash};
use crate::{Annotation, Error, Place};

/// Headers, and the classes and functions to bind from them.
///
/// Names are written as in C++, with their namespaces. A class may be named through a typedef, or as
/// a template instance.
///
/// ```no_run
/// # fn main() -> Result<(), vtabula_bind::Error> {
/// vtabula_bind::Builder::new("yaml")
///     .header("yaml-cpp/yaml.h")
///     .class("YAML::Node")
///     .function("YAML::LoadFile")
///     .function("YAML::Node::as<int>")
///     .exception("YAML::BadFile")
///     .annotate("YAML::LoadFile", |it| it.safe().throws())
///     .build()?;
/// println!("cargo::rustc-link-lib=yaml-cpp");
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    pub(crate) module: String,
    pub(crate) headers: Vec<PathBuf>,
    pub(crate) flags: Vec<String>,
    pub(crate) target: Option<String>,
    pub(crate) classes: Vec<String>,
    pub(crate) exceptions: Vec<String>,
    pub(crate) functions: Vec<String>,
    pub(crate) constants: Vec<String>,
    pub(crate) code: Vec<String>,
    pub(crate) annotations: Vec<(String, Annotation)>,
    /// Keeps the symbols of two crates, or two versions of one, apart.
    pub(crate) package: String,
}

impl Builder {
    /// Starts a Rust module of that name.
    pub fn new(module: &str) -> Self {
        Self { module: module.to_owned(), ..Self::default() }
    }

    /// Adds a header: a path, or a name such as `leveldb/db.h` that the include path resolves.
    pub fn header(mut self, header: impl Into<PathBuf>) -> Self {
        self.headers.push(header.into());
        self
    }

    /// Adds a compiler flag, such as `-Iinclude`, `-DNAME`, `-std=c++20` or `-fno-rtti`.
    ///
    /// Give those that the library was built with. The default language is C++17.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Adds several [flags](Self::flag), such as those that `pkg-config --cflags` prints.
    pub fn flags(self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        flags.into_iter().fold(self, Self::flag)
    }

    /// Sets the target triple. The default is Cargo's target in [`build`](Self::build), and this
    /// machine in [`generate`](Self::generate).
    pub fn target(mut self, triple: &str) -> Self {
        self.target = Some(triple.to_owned());
        self
    }

    /// Binds a class and its bases with their members, or an enum.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder.class("leveldb::DB").class("std::streambuf").class("Source<long>");
    /// ```
    pub fn class(mut self, name: &str) -> Self {
        self.classes.push(name.to_owned());
        self
    }

    /// Binds a class, and lets a caught exception be downcast to it.
    pub fn exception(mut self, name: &str) -> Self {
        self.exceptions.push(name.to_owned());
        self.class(name)
    }

    /// Binds every overload of a free function, or one: `ns::f(int, const char *)`. Naming a member
    /// function binds its class.
    ///
    /// It also binds an instance of a function or member template. Give its template arguments, the
    /// types of the arguments that it is called with, or both.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder
    ///     .function("YAML::Node::as<int>")
    ///     .function("YAML::Node::operator[](const char *)")
    ///     .function("cv::Mat::at<float>(int, int) const");
    /// ```
    pub fn function(mut self, name: &str) -> Self {
        self.functions.push(name.to_owned());
        self
    }

    /// Binds a macro that has a value, or a variable or enumerator outside a class.
    ///
    /// A number that is known at build time becomes a `const`. Anything else becomes a function, which
    /// gives the value, or the address of a variable that is no constant scalar.
    pub fn constant(mut self, name: &str) -> Self {
        self.constants.push(name.to_owned());
        self
    }

    /// Adds lines of C++ after the headers, and binds the functions, classes and enums that they
    /// define. They become part of the support file.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder.code("inline int larger(int a, int b) { return MAX(a, b); }");
    /// ```
    pub fn code(mut self, cpp: &str) -> Self {
        self.code.push(cpp.to_owned());
        self
    }

    /// States facts about a class, about every overload of a function, or about one overload:
    /// `ns::C::f(int) const`. A constructor is `ns::C::C`.
    ///
    /// Facts about a virtual function hold for all that it overrides or is overridden by.
    ///
    /// ```
    /// # let builder = vtabula_bind::Builder::new("ffi");
    /// let builder = builder
    ///     .annotate("leveldb::Status::ok", |it| it.safe())
    ///     .annotate("leveldb::DB::NewIterator", |it| it.owned("return").non_null("return"));
    /// ```
    pub fn annotate(mut self, name: &str, facts: impl FnOnce(Annotation) -> Annotation) -> Self {
        self.annotations.push((name.to_owned(), facts(Annotation::default())));
        self
    }

    /// Lists the classes with virtual functions that the headers define or include, and where.
    /// Templates, and classes that only their enclosing class may name, are left out.
    ///
    /// # Errors
    /// If libclang is missing, or a header does not compile.
    #[doc(hidden)]
    pub fn polymorphic_classes(&self) -> Result<Vec<(String, Place)>, Error> {
        read::polymorphic_classes(&self.source()?)
    }

    /// Reads the headers and gives both files as text, to write wherever you like.
    ///
    /// ```no_run
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let bindings = vtabula_bind::Builder::new("pets").header("pet.h").class("Pet").generate()?;
    /// std::fs::write("src/pets.rs", &bindings.rust)?;
    /// std::fs::write("src/pets.cpp", &bindings.support)?;
    /// for skipped in &bindings.skipped {
    ///     eprintln!("{skipped}");
    /// }
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If libclang is missing, a header does not compile, or a name is not found. A member that
    /// cannot be bound is no error: see [`Bindings::skipped`].
    pub fn generate(&self) -> Result<Bindings, Error> {
        crate::generate::generate(self, &self.source()?)
    }

    fn source(&self) -> Result<Source, Error> {
        Ok(Source::new(&self.headers, self.target.as_deref(), &self.flags)?.with_code(&self.code))
    }

    /// The start of every symbol. It differs between requests, so that their support files can be
    /// linked together, and that a module does not link to another's. Users check it in, so it is
    /// the same on every machine and with every version of Rust.
    pub(crate) fn symbol_prefix(&self) -> String {
        // In a package, which writes both files together, a new promise changes no symbol. So the
        // support file need not be compiled again.
        let mut annotations = Vec::new();
        for (name, facts) in &self.annotations {
            if self.package.is_empty() {
                annotations.push(format!("{name} {facts}"));
            } else if let Some(facts) = facts.bearing_on_shims() {
                annotations.push(format!("{name} {facts}"));
            }
        }
        let lists = [&self.classes, &self.exceptions, &self.functions, &annotations];
        let lists = lists.map(|list| list.join("\n")).join("\n\n");
        let more = [&self.constants[..], &self.code].concat().join("\n");
        let hash = stable_hash(&format!("{lists}\n\n{}{more}", self.package));
        format!("{}_{:08x}", self.module, hash as u32)
    }
}

/// What [`Builder::generate`] wrote.
///
/// Each public or protected member of a named class is in `bound`, `skipped` or `omitted`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Bindings {
    /// One `#[vtabula::cpp]` module.
    pub rust: String,
    /// The C++ that the module links to. Compile it with the same flags.
    pub support: String,
    /// The qualified name and place of each declaration that the module has in Rust.
    pub bound: Vec<(String, Place)>,
    /// What could not be bound. The module lists the same in comments.
    pub skipped: Vec<Skipped>,
    /// What needs no binding, such as a typedef, a deleted function, or one annotated `skip`. The
    /// module lists these too.
    pub omitted: Vec<Skipped>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

/// Something that is not bound.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Its qualified name, with a function's parameters.
    pub name: String,
    /// Where it is declared.
    pub place: Option<Place>,
    /// Why it is not bound, in words that may change from one version to the next.
    pub reason: String,
    /// Whether it was asked for by name, as opposed to being a member of something that was.
    pub is_named: bool,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "`{}` is not bound: {}", printable(&self.name), printable(&self.reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_symbol_prefix_is_the_fnv_1a_hash_of_the_request() {
        let builder = Builder::new("ffi").class("A").class("B").function("f");
        let builder = builder.annotate("f", |it| it.owned("0").safe());
        assert_eq!(builder.symbol_prefix(), "ffi_30dec751");
    }
}
