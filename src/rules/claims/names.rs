//! Telling a file's name from the other things that have dots and slashes in them.

use crate::model::path::file_name;
use crate::model::path::windows::has_drive;
use crate::model::words::among;

const EXTENSIONS: &str = "md mdx mdc txt rst adoc tex pdf docx xlsx pptx csv tsv json jsonc jsonl yaml yml toml ini \
    cfg conf xml html css scss svg png jpg js jsx mjs cjs ts tsx vue svelte astro py ipynb rb php lua go rs c h cc cpp \
    hpp cs java kt scala swift dart ex exs zig nix sh ps1 bat sql graphql proto prisma tf gradle bak backup orig old \
    zip gz";
const WHOLE_NAMES: &str = "Makefile Dockerfile Gemfile Justfile LICENSE go.mod .env .env.example .env.local .gitignore \
    .gitattributes .dockerignore .editorconfig .bashrc .zshrc .npmrc .eslintrc .prettierrc";

/// The path that this text is, less a place in the file such as `:12`, `:main()` or `#L4`.
pub fn path_in(text: &str) -> Option<&str> {
    let start = if has_drive(text) { 2 } else { 0 };
    let path = text[start..].find([':', '#']).map_or(text, |end| &text[..start + end]);
    if is_pattern_or_command(path) || is_address(path) {
        return None;
    }
    let name = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    // With no folder, `user.email` could as well be a field.
    let is_in_folder = name.len() < path.len();
    let looks_like_extension = (2..=7).contains(&extension.len()) && extension.bytes().all(|b| b.is_ascii_lowercase());
    let has_extension = among(EXTENSIONS, extension) || (is_in_folder && looks_like_extension);
    (among(WHOLE_NAMES, name) || (has_extension && !stem.is_empty())).then_some(path)
}

/// As [`path_in`], for a word with no quotes around it, which leaves more room for doubt.
pub fn path_in_bare_word(word: &str) -> Option<&str> {
    let path = path_in(word)?;
    let is_library = path.starts_with(char::is_uppercase) && path.ends_with(".js");
    // Japanese has no spaces, so nothing shows where such a name begins.
    let has_clear_start = path.split(['/', '\\']).next().is_some_and(str::is_ascii);
    (has_clear_start && !is_library).then_some(path)
}

/// Whether the word starts a path from the top, so that a space in the rest leaves no doubt about where it begins.
pub fn is_absolute(word: &str) -> bool {
    let is_in_folder = word.strip_prefix('/').is_some_and(|rest| rest.contains('/'));
    has_drive(word) || is_in_folder || word.starts_with("~/") || word.starts_with("~\\")
}

fn is_pattern_or_command(path: &str) -> bool {
    // In a folder's name, a dash that stands alone is no option: `OneDrive - Contoso`.
    let path = if is_absolute(path) { &path.replace(" - ", " ") } else { path };
    path.contains(|c| "*?{}<>$%|=,;\"'…".contains(c))
        || path.starts_with(['-', '@'])
        || [" -", " .", "...", "path/to/", "YYYY"].iter().any(|sign| path.contains(sign))
}

/// `example.com/a.html`, or a route such as `/sitemap.xml`.
fn is_address(path: &str) -> bool {
    match path.split_once('/') {
        _ if has_drive(path) => false,
        Some(("", rest)) => !rest.contains('/') || rest.starts_with("api/"),
        Some((first, _)) => first.trim_start_matches('.').contains('.') && !first.ends_with(".d"),
        None => false,
    }
}
