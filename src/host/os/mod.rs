//! All that differs between Unix and Windows.

mod figures;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use self::figures::{FileTime, Room, Stat, Volume};
pub use self::system::*;

/// For a process that ends soon: freed memory is used again rather than returned, and all threads share one heap.
pub fn hoard_memory() {
    // SAFETY: `mallopt` only sets parameters, and refuses bad ones.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        use nix::libc::{M_ARENA_MAX, M_MMAP_THRESHOLD, M_TOP_PAD, M_TRIM_THRESHOLD, mallopt};
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TOP_PAD, 1 << 20);
        mallopt(M_TRIM_THRESHOLD, 128 << 20);
    }
}
