//! Telling a file's name from the other things that have dots and slashes in them.

use super::tokens::Words;
use crate::model::path::file_name;

const EXTENSIONS: Words = Words(
    "md mdx mdc markdown txt rst adoc org tex bib typ rmd qmd pdf docx xlsx pptx csv tsv json jsonc json5 jsonl ndjson \
     yaml yml toml ini cfg conf env properties xml plist lock mod sum html htm css scss sass less svg png jpg jpeg gif \
     webp ico js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi pyx ipynb rb erb rake gemspec php pl pm lua r jl go \
     rs c h cc cpp cxx hpp hh m mm cs csproj sln fs vb java kt kts scala sbt groovy gradle swift dart ex exs erl hs ml \
     clj cljs elm zig nim nix sh bash zsh fish ps1 bat cmd sql graphql gql proto prisma tf tfvars hcl cmake mk bzl \
     dockerfile j2 jinja hbs ejs njk twig tmpl tpl vim el sol cu glsl wgsl gd xaml razor cshtml patch diff snap po",
);
/// Endings that are just as often a field or a method, as in `process.env` and `mutex.lock`.
const ALSO_MEMBERS: Words = Words("env lock mod sum diff patch properties conf cfg cmd snap org c h m r");
const RECEIVERS: Words = Words("self this res resp req request response ctx props args opts options obj express");
const LIBRARIES: Words = Words(
    "node next nuxt vue react angular ember backbone express nest three d3 chart p5 alpine solid moment day anime \
     highlight pdf video socket discord ethers web3 auth transformers tensorflow mermaid reveal fabric leaflet plotly",
);
const WITHOUT_EXTENSION: Words = Words(
    "Makefile GNUmakefile Dockerfile Containerfile Justfile justfile Gemfile Rakefile Procfile Vagrantfile Jenkinsfile \
     Brewfile Caddyfile Pipfile Podfile CODEOWNERS LICENSE go.mod go.sum go.work",
);
const DOTFILES: Words =
    Words("env gitattributes gitmodules gitkeep gitconfig editorconfig htaccess profile bash_profile zprofile zshenv");

/// The path in a word, without a suffix such as `:12`, `:3-9`, `:main()` or `#L4`.
pub fn path_in(word: &str) -> Option<&str> {
    let has_drive = matches!(word.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let start = if has_drive { 2 } else { 0 };
    let path = word[start..].find([':', '#']).map_or(word, |end| &word[..start + end]);
    let is_pattern = path.contains(|c: char| c.is_whitespace() || "*?{}<>$%|=,;\"'`…".contains(c))
        || ["...", "path/to/", "YYYY", "XXX"].iter().any(|mark| path.contains(mark));
    if path.len() > 1024 || is_pattern || path.starts_with(['-', '@']) {
        return None;
    }
    let name = file_name(path);
    let folders = &path[..path.len() - name.len()];
    // Either a host, or alternatives such as `a.c/a.h`.
    let first = folders.split(['/', '\\']).next().and_then(|first| first.rsplit_once('.'));
    let is_no_folder = first.is_some_and(|(stem, end)| !matches!(stem, "" | ".") && end != "d");
    let is_route = folders == "/" && Words(".xml .json .txt .html .ico").occurs_in(name)
        || Words("/api/ /.well-known/").strip_from(folders).is_some();
    (!is_no_folder && !is_route && is_file_name(name, !folders.is_empty())).then_some(path)
}

fn is_file_name(name: &str, in_folder: bool) -> bool {
    if WITHOUT_EXTENSION.has(name) || name.starts_with(".env.") || name.starts_with("Dockerfile.") {
        return true;
    }
    let Some((stem, extension)) = name.rsplit_once('.').filter(|_| !name.contains(['(', ')'])) else { return false };
    if stem.is_empty() {
        return DOTFILES.has(extension) || ["rc", "ignore", "-version"].iter().any(|end| extension.ends_with(end));
    }
    let is_library = extension == "js" && LIBRARIES.has(&stem.to_ascii_lowercase());
    if in_folder {
        let is_plausible = (2..=4).contains(&extension.len()) && extension.bytes().all(|b| b.is_ascii_lowercase());
        // A log is written by the program that the message describes, not by the agent.
        return (EXTENSIONS.has(extension) || is_plausible && extension != "log")
            && !(is_library && stem.starts_with(char::is_uppercase));
    }
    let is_member = match extension {
        "lock" => !Words("Cargo yarn poetry uv Gemfile composer flake Pipfile bun").has(stem),
        "c" | "h" => stem.len() == 1,
        _ => ALSO_MEMBERS.has(extension) && !stem.contains(['-', '_']),
    };
    let is_suffix = stem.starts_with('_') && !stem.ends_with('_') || Words(".d .test .spec .min").has(stem);
    EXTENSIONS.has(extension) && !(is_library || is_member || is_suffix || RECEIVERS.has(stem))
}
