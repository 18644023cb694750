//! The `vtabula` command.

fn main() -> std::process::ExitCode {
    vtabula_cli::main()
}
