//! Each way to get hookguard and register it, as the manual gives it, in a scratch world with no Rust on PATH.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use walkdir::WalkDir;

use crate::client::{CURRENT, Client, Conversation};
use crate::world::{BINARY, Ran, World};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PACKAGE: &str = env!("CARGO_PKG_NAME");

#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// The binary under test, and `hookguard install`.
    Settings,
    /// The same with `--project`.
    Project,
    ReleasePlugin,
    ReleaseArchive,
    ReleaseWheelByUv,
    ReleaseWheelByPipx,
    ReleaseByNpm,
}

pub struct Setup {
    pub world: World,
    /// The file that the client starts as the hook.
    pub program: PathBuf,
}

/// A fresh set-up for each route. Those of a release are among them if `HOOKGUARD_RELEASE` names its folder.
pub fn every_route() -> impl Iterator<Item = Setup> {
    let mut routes = vec![Route::Settings, Route::Project];
    if release().is_some() {
        routes.push(Route::ReleasePlugin);
        if cfg!(target_os = "linux") {
            routes.extend([
                Route::ReleaseArchive,
                Route::ReleaseWheelByUv,
                Route::ReleaseWheelByPipx,
                Route::ReleaseByNpm,
            ]);
        }
    }
    routes.into_iter().map(Setup::by)
}

fn release() -> Option<PathBuf> {
    env::var_os("HOOKGUARD_RELEASE").map(|folder| dunce::canonicalize(folder).expect("HOOKGUARD_RELEASE is no folder"))
}

impl Setup {
    pub fn by(route: Route) -> Self {
        println!("Route: {route:?}");
        let mut world = World::new();
        let program = match route {
            Route::Settings | Route::Project => copy_to_path(&mut world, "bin"),
            Route::ReleasePlugin => {
                let plugin = install_plugin(&world, CURRENT, &release().unwrap().join("plugin"), &["."]);
                program_in(&plugin.join("bin"))
            }
            Route::ReleaseArchive => unpack_archive(&world),
            Route::ReleaseWheelByUv => {
                install_wheel(&world, "uv", &["tool", "install", "--no-index", "--find-links", "wheels", PACKAGE])
            }
            Route::ReleaseWheelByPipx => {
                // With pip as its backend, pipx would first fetch a newer pip.
                world.put_on_path(find("uv").parent().unwrap());
                install_wheel(&world, "pipx", &["install", "--backend", "uv", &wheel()])
            }
            Route::ReleaseByNpm => {
                let program = install_by_npm(&mut world, &[]);
                assert!(is_native(&program), "a script stands before the binary");
                program
            }
        };
        let setup = Self { world, program };
        match route {
            Route::ReleasePlugin => {}
            Route::Project => setup.hookguard(&["install", "--project"]),
            _ => setup.hookguard(&["install"]),
        }
        setup
    }

    /// Runs a command as the user would, to a successful end.
    #[track_caller]
    pub fn hookguard(&self, args: &[&str]) {
        succeed(self.world.command(&self.program).args(args));
    }

    pub fn play(&self, script: Vec<serde_json::Value>) -> Conversation {
        Client::new(&self.world, CURRENT).play(script, &[])
    }
}

/// Puts the binary under test into a new folder, first on the world's PATH.
pub fn copy_to_path(world: &mut World, folder: &str) -> PathBuf {
    let folder = world.root.join(folder);
    fs::create_dir(&folder).unwrap();
    let program = program_in(&folder);
    // A link is quicker, but cannot cross volumes.
    fs::hard_link(BINARY, &program).or_else(|_| fs::copy(BINARY, &program).map(drop)).unwrap();
    world.put_on_path(&folder);
    program
}

/// The client runs a plugin from the folder that it was given, so it gets a copy of those parts. Returns the copy.
pub fn install_plugin(world: &World, version: &str, source: &Path, parts: &[&str]) -> PathBuf {
    let plugin = world.root.join("a plugin");
    for entry in parts.iter().flat_map(|part| WalkDir::new(source.join(part))) {
        let entry = entry.unwrap();
        let copy = plugin.join(entry.path().strip_prefix(source).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
    Client::new(world, version).install_plugin(&plugin);
    plugin
}

fn unpack_archive(world: &World) -> PathBuf {
    let name = format!("hookguard-{VERSION}-linux-{ARCH}");
    let archive = release().unwrap().join(format!("{name}.tar.gz"));
    succeed(world.command("tar").arg("-xzf").arg(archive).current_dir(&world.home));
    program_in(&world.home.join(name))
}

fn wheel() -> String {
    let paths = fs::read_dir(release().unwrap().join("wheels")).unwrap();
    let mut paths = paths.map(|entry| entry.unwrap().path().display().to_string());
    paths
        .find(|path| path.contains(&format!("manylinux2014_{ARCH}")))
        .expect("the release has no wheel for this system")
}

fn install_wheel(world: &World, installer: &str, args: &[&str]) -> PathBuf {
    succeed(world.command(find(installer)).args(args).current_dir(release().unwrap()));

    let program = program_in(&world.home.join(".local/bin"));
    assert!(is_native(&program), "a script stands before the binary");
    program
}

/// Returns the command that npm has put on PATH.
fn install_by_npm(world: &mut World, flags: &[&str]) -> PathBuf {
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let packages = [format!("./{PACKAGE}-{VERSION}.tgz"), format!("./{PACKAGE}-linux-{processor}-{VERSION}.tgz")];
    let prefix = world.home.join("npm");
    world.put_on_path(find("node").parent().unwrap());
    let mut npm = world.command(find("npm"));
    npm.args(["install", "--global", "--offline", "--prefix"]).arg(&prefix).args(flags).args(packages);
    succeed(npm.current_dir(release().unwrap().join("npm")));
    program_in(&prefix.join("bin"))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs npm"]
fn where_npm_runs_no_scripts_its_launcher_registers_the_native_binary() {
    if release().is_none() {
        return println!("HOOKGUARD_RELEASE names no release");
    }
    let mut world = World::new();
    let launcher = install_by_npm(&mut world, &["--ignore-scripts"]);
    succeed(world.command(&launcher).arg("install"));
    let settings: serde_json::Value = serde_json::from_str(&world.text("../home/.claude/settings.json")).unwrap();
    let registered = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(!is_native(&launcher) && is_native(Path::new(registered)), "{registered}");
    assert_eq!(Ran::of(world.command(&launcher).arg("undo"), b"").status, 1);
}

fn is_native(program: &Path) -> bool {
    fs::read(program).unwrap().starts_with(b"\x7fELF")
}

/// A program on the PATH of the tests, which the world does not have.
fn find(program: &str) -> PathBuf {
    let folders = env::var_os("PATH").unwrap();
    let found = env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("a release's routes need {program}"))
}

fn program_in(folder: &Path) -> PathBuf {
    folder.join(format!("hookguard{EXE_SUFFIX}"))
}

#[track_caller]
fn succeed(command: &mut Command) {
    let ran = Ran::of(command, b"");
    assert_eq!(ran.status, 0, "{command:?}: {ran:?}");
}
