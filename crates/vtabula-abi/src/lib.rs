//! C++ classes in, layouts out.
#![forbid(unsafe_code)]
