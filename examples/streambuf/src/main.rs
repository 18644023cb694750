//! Prints a table through a C++ `std::ostream` and Rust's standard output.

fn main() -> Result<(), &'static str> {
    streambuf_example::print_table(std::io::stdout(), 10, |_| ()).ok_or("cannot write")
}
