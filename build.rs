//! Links the program statically on Linux where the static C library is installed, which spares every hook call the
//! dynamic loader. Anywhere else it is linked as usual.
//!
//! A build script cannot turn on `crt-static`, so this does the same through the linker: it offers a folder in which
//! each system library that `std` asks for is the static one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each library that `std` asks for, and the archives that hold it.
const LIBRARIES: [(&str, &[&str]); 7] = [
    ("gcc_s", &["gcc_eh", "gcc"]),
    ("util", &["util"]),
    ("rt", &["rt"]),
    ("pthread", &["pthread"]),
    ("m", &["m"]),
    ("dl", &["dl"]),
    ("c", &["c", "gcc_eh", "gcc"]),
];

/// Most of a hook call goes into mapping the program's pages, so the code that it runs is kept together.
const HOT_CODE: &str = "release/hot-code.ld";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOT_CODE}");
    let target = variable("TARGET");
    if !target.ends_with("-linux-gnu") || target != variable("HOST") {
        return Ok(());
    }

    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, archives) in LIBRARIES {
        let names: Vec<String> = archives.iter().map(|archive| format!("-l:lib{archive}.a")).collect();
        // A linker reads a library that is text as a script.
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({})\n", names.join(" ")))?;
    }
    let mut arguments = Vec::new();
    let as_static = [format!("-L{}", folder.display()), "-static".to_owned(), "-no-pie".to_owned()];
    if links_and_runs(&folder, &as_static)? {
        // Should the library be removed, the next build has to ask again.
        if let Ok(found) = Command::new("cc").arg("-print-file-name=libc.a").output() {
            println!("cargo::rerun-if-changed={}", String::from_utf8_lossy(&found.stdout).trim_end());
        }
        arguments.extend(as_static);
    }
    // Not every linker takes such a script.
    let mut in_order = arguments.clone();
    in_order.push(format!("-T{}/{HOT_CODE}", variable("CARGO_MANIFEST_DIR")));
    if variable("PROFILE") == "release" && links_and_runs(&folder, &in_order)? {
        arguments = in_order;
    }
    for argument in arguments {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// Tries the arguments on a small program, with the linker and the flags that the real one will get.
fn links_and_runs(folder: &Path, arguments: &[String]) -> io::Result<bool> {
    let source = folder.join("probe.rs");
    let program = folder.join("probe");
    fs::write(&source, "fn main() { std::thread::spawn(|| ()).join().unwrap() }")?;

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
