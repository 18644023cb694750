//! The `cargo vtabula` command.

fn main() -> std::process::ExitCode {
    vtabula_cli::cargo_main()
}
