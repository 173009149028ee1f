//! Other processes: which one started the hook, and whether it still runs.

use crate::model::process::{ClientProcess, MOST_WRAPPERS, Process};

/// What the system says of a process that is alive.
struct Status {
    parent: u32,
    began: u64,
}

pub fn is_running(process: Process) -> bool {
    process.id == 0 || system::status(process.id).is_some_and(|status| status.began == process.began)
}

/// The client that started this hook. `named` is its id, if it gave that; `earlier` is what its last event found.
///
/// A wrapper is a new process at each event, so one that does not come again within a turn was not the client.
pub fn client(named: Option<u32>, earlier: ClientProcess, is_same_turn: bool) -> ClientProcess {
    let parent = named.unwrap_or_else(system::parent);
    if parent == earlier.process.id {
        return earlier;
    }
    let above = |id: &u32| system::status(*id).map(|status| status.parent).filter(|parent| *parent > 1);
    let ancestors: Vec<u32> = std::iter::successors(Some(parent), above).take(MOST_WRAPPERS + 1).collect();
    if named.is_none() && is_same_turn && ancestors.contains(&earlier.process.id) {
        return earlier;
    }
    let wrappers = match named {
        Some(_) => 0,
        None => (earlier.wrappers + usize::from(is_same_turn)).min(ancestors.len() - 1),
    };
    let id = ancestors[wrappers];
    let process = system::status(id).map(|status| Process { id, began: status.began });
    ClientProcess { process: process.unwrap_or_default(), wrappers }
}

#[cfg(target_os = "linux")]
mod system {
    pub use std::os::unix::process::parent_id as parent;

    pub fn status(id: u32) -> Option<super::Status> {
        let text = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        // The program's name stands in brackets, and may hold anything.
        let after_name = &text[memchr::memrchr(b')', &text)? + 1..];
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_ascii_whitespace().collect();
        let is_zombie = *fields.first()? == "Z";
        let status = super::Status { parent: fields.get(1)?.parse().ok()?, began: fields.get(19)?.parse().ok()? };
        (!is_zombie).then_some(status)
    }
}

#[cfg(target_os = "macos")]
mod system {
    pub use std::os::unix::process::parent_id as parent;

    use nix::libc;

    pub fn status(id: u32) -> Option<super::Status> {
        let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
        // SAFETY: zeroes are a valid value of this struct of numbers, and the call writes at most `size` bytes.
        let (written, info) = unsafe {
            let mut info: libc::proc_bsdinfo = std::mem::zeroed();
            (libc::proc_pidinfo(id.cast_signed(), libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size), info)
        };
        (written == size).then_some(super::Status { parent: info.pbi_ppid, began: info.pbi_start_tvsec })
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::c_void;
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::{FILETIME, STILL_ACTIVE};
    use windows_sys::Win32::System::Threading::{GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION};

    /// The system's `PROCESS_BASIC_INFORMATION`.
    #[repr(C)]
    #[derive(Default)]
    struct Basics {
        exit_status: i32,
        unused: [usize; 4],
        parent: usize,
    }

    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtQueryInformationProcess(
            process: *mut c_void,
            class: u32,
            to: *mut Basics,
            size: u32,
            used: *mut u32,
        ) -> i32;
    }

    pub fn parent() -> u32 {
        status(std::process::id()).map_or(0, |status| status.parent)
    }

    pub fn status(id: u32) -> Option<super::Status> {
        let mut basics = Basics::default();
        let [mut began, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: the handle is checked and then owned, and each pointer is to a live value of the stated size.
        let is_read = unsafe {
            let opened = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
            if opened.is_null() {
                return None;
            }
            let owned = OwnedHandle::from_raw_handle(opened);
            let handle = owned.as_raw_handle();
            NtQueryInformationProcess(handle, 0, &raw mut basics, size_of::<Basics>() as u32, null_mut()) == 0
                && GetProcessTimes(handle, &raw mut began, &raw mut ended, &raw mut kernel, &raw mut user) != 0
        };
        let began = u64::from(began.dwHighDateTime) << 32 | u64::from(began.dwLowDateTime);
        (is_read && basics.exit_status == STILL_ACTIVE).then_some(super::Status { parent: basics.parent as u32, began })
    }
}
