//! The arguments of PowerShell's commands.

use crate::model::words::among;
use crate::shell::arg::{Arg, Form};
use crate::shell::pattern;
use crate::shell::site::Site;

/// Parameters that take no value.
const SWITCHES: &str = "force recurse rf file directory hidden append nonewline passthru raw whatif verbose noclobber \
    simplematch casesensitive notmatch";

#[derive(Default)]
pub struct Parameters<'a> {
    /// With names in lower case. A switch has no value.
    named: Vec<(String, Option<&'a Arg>)>,
    /// The paths, and then the other positional arguments.
    pub positional: Vec<&'a Arg>,
}

impl<'a> Parameters<'a> {
    pub fn parse(args: &'a [Arg]) -> Self {
        let mut parameters = Self::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            if !arg.is_option() {
                parameters.positional.push(arg);
                continue;
            }
            let name = arg.text[1..].to_ascii_lowercase();
            let value = if is_switch(&name) { None } else { args.next() };
            match value {
                Some(path) if among("path literalpath filepath", &name) => parameters.positional.insert(0, path),
                _ => parameters.named.push((name, value)),
            }
        }
        parameters
    }

    pub fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(name, _)| among(names, name))
    }

    pub fn value(&self, names: &str) -> Option<&'a Arg> {
        self.named.iter().find(|(name, _)| among(names, name))?.1
    }
}

/// A parameter may be abbreviated, and may have its value attached, as in `-Confirm:$false`.
fn is_switch(name: &str) -> bool {
    name.contains(':') || SWITCHES.split(' ').any(|switch| switch.starts_with(name))
}

/// What `Get-ChildItem` lists. None if a filter picks among that, which is then a candidate.
pub fn children(args: &[Arg], site: &mut Site) -> Option<Vec<Arg>> {
    let parameters = Parameters::parse(args);
    let path = match parameters.positional.first() {
        None => Arg::literal("*"),
        Some(path) if site.is_folder(&site.locate(path)) => path.derive(format!("{}/*", path.text)),
        Some(&path) => path.clone(),
    };
    if parameters.has("include filter") || parameters.positional.len() > 1 {
        site.add_candidates(&[with_wildcards(&path)]);
        return None;
    }
    let mut names = site.glob(&[&with_wildcards(&path)]);
    let only_own_files = parameters.has("file") && !parameters.has("recurse rec r");
    names.retain(|name| !(only_own_files && site.is_folder(&site.locate(name))));
    Some(names)
}

/// A command matches the wildcards of its paths itself, so quotes do not stop it.
pub fn with_wildcards(arg: &Arg) -> Arg {
    if !arg.is_known() || !arg.text.contains(['*', '?']) {
        return arg.clone();
    }
    let escaped = pattern::escape(&arg.text.replace('\\', "/"));
    Arg { text: arg.text.clone(), form: Form::Pattern(escaped.replace("\\*", "*").replace("\\?", "?")) }
}
