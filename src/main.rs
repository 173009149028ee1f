#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

/// Rust's own start-up reads `/proc/self/maps`, which costs a tenth of a hook call. With glibc, `std` works without it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    hookguard::host::os::survive_closed_pipes();
    // Unlike a return, this flushes standard output.
    std::process::exit(hookguard::cmd::main().into())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    hookguard::cmd::main().into()
}
