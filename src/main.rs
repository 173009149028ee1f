use std::process::ExitCode;

fn main() -> ExitCode {
    hookguard::cmd::main()
}
