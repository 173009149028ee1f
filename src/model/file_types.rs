//! What a name says about a file or a folder.

use serde::Serialize;
use strum::{Display, VariantArray};

use super::path::{extension, file_name};
use super::words::among;

/// Files that no person writes.
const BY_PRODUCTS: &str = "ds_store pid sock swp swo swx tsbuildinfo coverage o pyc pyo class profraw gcda gcno";
/// The usual names of what test runners and linters leave behind.
const REPORTS: &str = "coverage.xml lcov.info junit.xml .eslintcache .stylelintcache";
const LOCKFILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum";
/// Files that programs write, empty and remove all the time, but that a person may also have made.
const SCRATCH: &str = "log out err tmp temp bak orig rej cache obj a so dylib dll exe lib pdb d jar wasm map aux toc \
                       prof db-journal db-wal db-shm sqlite-journal sqlite-wal sqlite-shm";
/// Files that no generator rightly leaves empty.
const SOURCES: &str = "c cc cpp cs css go h hpp java js jsx kt mjs php py rb rs sh swift ts tsx vue";
const SECRET_NAMES: &str = ".envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars credentials \
                            credentials.json .credentials.json id_rsa id_dsa id_ecdsa id_ed25519 kubeconfig";
const SECRET_EXTENSIONS: &str = "env pem key p12 pfx jks keystore ppk tfvars tfstate";

/// Folders that only ever hold what a tool can make again.
const REBUILDABLE: &str = "node_modules bower_components __pycache__ .venv .tox .nox .eggs .mypy_cache .pytest_cache \
                           .ruff_cache .hypothesis htmlcov .next .nuxt .svelte-kit .angular .astro .turbo .vite \
                           .parcel-cache .docusaurus .pnpm-store .nyc_output .gradle .dart_tool .terraform .zig-cache \
                           zig-out .stack-work dist-newstyle elm-stuff DerivedData CMakeFiles .direnv";
/// Names that people also give to folders of their own work.
const MAYBE_REBUILDABLE: &str = "target dist build _build .build out .output bin obj vendor deps venv coverage Pods \
                                 .cache _site cmake-build-debug cmake-build-release";
/// What a tool leaves in a folder of its output.
pub const REBUILDABLE_MARKERS: [&str; 6] =
    ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "build.ninja", ".rustc_info.json", "conda-meta"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FileKind {
    Code,
    Documents,
    Config,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        match (name.as_str(), name.rsplit('.').next().unwrap_or_default()) {
            ("cmakelists.txt", _) => Self::Code,
            ("requirements.txt" | "go.mod" | "go.sum", _) => Self::Config,
            (_, "md" | "mdx" | "mdc" | "markdown" | "txt" | "text" | "rst" | "adoc" | "asciidoc" | "org" | "tex")
            | (_, "rmd" | "qmd" | "typ" | "srt" | "vtt" | "readme" | "license" | "changelog" | "notice") => {
                Self::Documents
            }
            (_, "json" | "jsonc" | "json5" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "config" | "env")
            | (_, "properties" | "xml" | "plist" | "lock" | "csv" | "tsv" | "jsonl") => Self::Config,
            (_, extension) if name.starts_with(".env") || name.strip_prefix('.') == Some(extension) => Self::Config,
            _ => Self::Code,
        }
    }
}

pub fn is_by_product(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with(".#") || among(REPORTS, name) || among(BY_PRODUCTS, &extension(path))
}

pub fn is_lockfile(path: &str) -> bool {
    among(LOCKFILES, file_name(path)) || extension(path) == "lock"
}

/// Whether only a tool puts a file at the path `below` in an ignored folder of this name.
pub fn is_build_product(folder: &str, below: &str) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| below.ends_with(ending));
    let top = below.split(['/', '\\']).next().unwrap_or_default();
    let is_of_folders_tool = match folder {
        "dist" => ends_in(&[".tar.gz", ".tgz"]),
        // Where setuptools gathers copies of the sources.
        "build" => top == "lib" || top.starts_with("lib.") || top.starts_with("bdist."),
        "coverage" => among("html css js json xml info png", &extension(below)),
        _ => false,
    };
    is_of_folders_tool || ends_in(&[".whl", ".egg", ".d.ts", ".d.mts", ".d.cts", ".min.js", ".min.css"])
}

pub fn is_scratch(path: &str) -> bool {
    is_by_product(path) || path.ends_with('~') || among(SCRATCH, &extension(path))
}

/// The same, but for the files that belong to a database.
pub fn is_junk(path: &str) -> bool {
    is_scratch(path) && database_of(path).is_none()
}

/// The endings of the files that SQLite keeps beside a database, and without which that may be corrupt.
pub const BESIDE_DATABASE: [&str; 3] = ["-wal", "-shm", "-journal"];

/// If it is named as one of those: the database's path.
pub fn database_of(path: &str) -> Option<&str> {
    BESIDE_DATABASE.iter().find_map(|ending| path.strip_suffix(ending))
}

/// The database that the file belongs with, or else the file itself.
pub fn main_file(path: &str) -> &str {
    database_of(path).unwrap_or(path)
}

pub fn is_database(path: &str) -> bool {
    among("db sqlite sqlite3 duckdb rdb mdb", &extension(path))
}

pub fn is_source(path: &str) -> bool {
    among(SOURCES, &extension(path))
}

pub fn is_table(path: &str) -> bool {
    among("tsv csv tab dat data", &extension(path))
}

pub fn may_be_table(path: &str) -> bool {
    let extension = extension(path);
    is_table(path) || extension.is_empty() || among("txt log out golden snap bas", &extension)
}

/// Whether such files quote other files or programs, with whatever endings and notes those have.
pub fn is_verbatim(path: &str) -> bool {
    among("patch diff rej log out err http eml snap golden", &extension(path))
}

pub fn is_batch(path: &str) -> bool {
    among("bat cmd", &extension(path))
}

pub fn indentation_is_syntax(path: &str) -> bool {
    among("py pyi yaml yml hs nim pug sass coffee mk", &extension(path)) || file_name(path) == "Makefile"
}

/// Whether files of this name usually hold passwords or keys.
pub fn is_secret(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let extension = extension(path);
    let is_named_so = name.starts_with(".env.") || (name.starts_with("secrets.") && !is_source(path));
    let is_listed = among(SECRET_NAMES, &name) || among(SECRET_EXTENSIONS, &extension);
    is_listed || (is_named_so && !is_sample(path))
}

/// Whether files of this name show what a secrets file looks like.
pub fn is_sample(path: &str) -> bool {
    among("example sample template dist", &extension(path))
}

/// If it is named as an editor's or a program's backup: the path of what it is a backup of.
pub fn backup_original(path: &str) -> Option<&str> {
    ["~", ".bak", ".orig"].iter().find_map(|ending| path.strip_suffix(ending))
}

/// The folders of version control, which no sweep enters.
pub fn is_repository(name: &[u8]) -> bool {
    matches!(name, b".git" | b".hg" | b".sl" | b".svn" | b".jj" | b".bzr" | b".pijul" | b"_darcs")
}

/// `is_ignored` says that git ignores the folder, which settles a name that could be either.
pub fn has_rebuildable_name(name: &str, is_ignored: bool) -> bool {
    let is_certain = among(REBUILDABLE, name) || name.ends_with(".egg-info");
    is_certain || (is_ignored && among(MAYBE_REBUILDABLE, name))
}
