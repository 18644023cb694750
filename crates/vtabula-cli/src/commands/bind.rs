//! `vtabula bind`.

use std::path::PathBuf;

use vtabula_bind::{Annotation, Builder};

use crate::render::{self, Output};
use crate::{Status, files, progress};

/// Write `#[cpp]` declarations for the classes of a C++ header
#[derive(clap::Args)]
pub struct Args {
    /// A C++ header: a path, or a name on the include path
    #[arg(required = true, value_name = "HEADER")]
    headers: Vec<PathBuf>,
    /// Classes to bind, with their namespaces
    #[arg(long, value_name = "NAME", num_args = 1.., required_unless_present_any = ["function", "exception", "constant", "code"])]
    class: Vec<String>,
    /// Free functions to bind, or instances of function and member templates such as 'Node::as<int>'
    #[arg(long, value_name = "NAME", num_args = 1..)]
    function: Vec<String>,
    /// Macros to bind, or variables outside a class
    #[arg(long, value_name = "NAME", num_args = 1..)]
    constant: Vec<String>,
    /// Lines of C++ to add after the headers; what they define is bound
    #[arg(long, value_name = "CPP")]
    code: Vec<String>,
    /// Classes to bind that a caught exception can be downcast to
    #[arg(long, value_name = "NAME", num_args = 1..)]
    exception: Vec<String>,
    /// State what the header cannot, such as: --annotate ns::File::open throws,owned=return
    #[arg(long, value_names = ["NAME", "FACTS"], num_args = 2)]
    annotate: Vec<String>,
    /// Write the C++ support file that the declarations link to
    #[arg(long, value_name = "OUT.cpp")]
    support: Option<PathBuf>,
    /// The name of the Rust module
    #[arg(long, value_name = "NAME", default_value = "ffi")]
    module: String,
    /// The target to bind for, if not this machine
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Arguments for clang, such as -Iinclude or -std=c++20
    #[arg(last = true, value_name = "CLANG_ARGS")]
    clang_arguments: Vec<String>,
}

impl Args {
    fn builder(&self) -> anyhow::Result<Builder> {
        let mut builder = Builder::new(&self.module).flags(&self.clang_arguments);
        for header in &self.headers {
            builder = builder.header(header);
        }
        if let Some(target) = &self.target {
            builder = builder.target(target);
        }
        for name in &self.class {
            builder = builder.class(name);
        }
        for name in &self.function {
            builder = builder.function(name);
        }
        for name in &self.constant {
            builder = builder.constant(name);
        }
        for code in &self.code {
            builder = builder.code(code);
        }
        for name in &self.exception {
            builder = builder.exception(name);
        }
        for [name, facts] in self.annotate.as_chunks().0 {
            let facts: Annotation = facts.parse()?;
            builder = builder.annotate(name, |_| facts);
        }
        Ok(builder)
    }
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let builder = args.builder()?;
    let bindings = progress::during("reading the headers", || builder.generate())?;
    if let Some(path) = &args.support {
        let inputs: Vec<_> = bindings.inputs.iter().map(PathBuf::as_path).collect();
        files::write(path, &inputs, bindings.support.as_bytes())?;
    }
    bindings.skipped.iter().for_each(render::warning);
    out.source(&bindings.rust);
    Ok(Status::Done)
}
