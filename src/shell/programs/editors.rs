//! sed, awk and the like: filters that can also edit a file in place.

use super::Call;
use crate::model::path::file_name;
use crate::model::plan::{Intent, Reach};
use crate::shell::Entry;
use crate::shell::flow::{Flow, Origin, is_known};
use crate::shell::options::Options;
use crate::shell::redirect::Mode;
use crate::shell::state::Shell;

/// The pattern and replacement of each `s` command, and the pattern of each `/.../d`, or None if there is any other.
fn substitutions(script: &str) -> Option<Vec<(&str, &str)>> {
    let (mut rest, mut pairs) = (script, Vec::new());
    loop {
        rest = rest.trim_start_matches(|c: char| " \n;,$".contains(c) || c.is_ascii_digit());
        let (substitutes, body) = rest.strip_prefix('s').map_or((false, rest), |body| (true, body));
        let Some(delimiter) = body.chars().next() else { return Some(pairs) };
        if delimiter != '/' && !(substitutes && delimiter.is_ascii_punctuation()) {
            return None;
        }
        let mut escaped = false;
        let mut parts = body[1..].splitn(2 + usize::from(substitutes), |c| {
            let splits = c == delimiter && !escaped;
            escaped = c == '\\' && !escaped;
            splits
        });
        pairs.push((parts.next()?, if substitutes { parts.next()? } else { "" }));
        rest = parts.next()?;
        rest = if substitutes { rest.trim_start_matches(char::is_alphanumeric) } else { rest.strip_prefix('d')? };
    }
}

/// Whether a pattern finds only blanks, line ends or a BOM. Such a clean-up may rightly find nothing.
pub fn is_tidying(pattern: &str) -> bool {
    let blanks =
        ["[:space:]", "[:blank:]", "\\s", "\\t", "\\r", "\\n", "\\h", "\\z", "\\xef\\xbb\\xbf", "\\x0d", "\\{1,\\}"];
    let rest = blanks.iter().fold(pattern.to_ascii_lowercase(), |rest, blank| rest.replace(blank, " "));
    rest.chars().all(|c| c.is_whitespace() || "[]*+?^$\\\u{feff}".contains(c))
        && (rest == "^$" || rest.contains(char::is_whitespace))
}

fn intent_of(script: &str) -> Intent {
    match script.trim() {
        "d" | "1,$d" | "1,$ d" | "/.*/d" | "/^/d" | "Q" => Intent::Other,
        "" | "." | "$a\\" | "1" => Intent::Touch,
        // awk's idiom for dropping repeated lines.
        script if script.starts_with('!') && script.ends_with("]++") => Intent::Touch,
        script => match substitutions(script) {
            Some(pairs) if pairs.iter().all(|(pattern, _)| is_tidying(pattern)) => Intent::Touch,
            _ => Intent::Edit,
        },
    }
}

impl Shell<'_> {
    pub(super) fn editor(&mut self, call: &mut Call) -> Option<Flow> {
        Some(match call.name {
            "sed" | "gsed" => self.sed(call),
            "awk" | "gawk" | "mawk" | "nawk" => self.awk(call),
            "jq" | "yq" => {
                let mut options = Options::parse(call.args, "o p indent");
                options.operands.retain(|operand| !matches!(*operand, "e" | "eval"));
                // Each of these takes a name and a value.
                let pairs = options.values("arg argjson slurpfile rawfile").count();
                let script = options.operands.get(2 * pairs).copied().unwrap_or_default();
                let files = options.operands.get(2 * pairs + 1..).unwrap_or_default();
                self.edit_or_filter(call, script, files, options.value("i inplace in-place"))
            }
            "sd" => {
                let options = Options::parse(call.args, "f n flags");
                let (pair, files) = options.operands.split_at_checked(2)?;
                let in_place = !files.is_empty() && !options.has("p preview");
                self.edit_or_filter(call, &format!("s/{}/{}/", pair[0], pair[1]), files, in_place.then_some(""))
            }
            // These write only when their script says so, and complain of a miss themselves.
            "ed" | "ex" | "vi" | "vim" | "nvim" => {
                self.ledger.widen(Reach::Unknown);
                let mut options = Options::parse(call.args, "c u S p cmd");
                options.operands.retain(|operand| !operand.starts_with(['+', '-']));
                self.edit(call, &options.operands, Intent::Touch);
                Flow::unknown()
            }
            _ => return None,
        })
    }

    fn sed(&mut self, call: &Call) -> Flow {
        let mut options = Options::parse(call.args, "e f l expression file i? I?");
        let mut suffix = options.value("i I in-place");
        // BSD's `-i` takes the next argument, which no script or file name looks like.
        let mut pairs = call.args.windows(2).filter(|pair| pair[0].starts_with('-') && pair[0].ends_with(['i', 'I']));
        if let (Some(""), Some([_, next])) = (suffix, pairs.next())
            && (next.is_empty() || next.starts_with(['.', '~']) && !next.contains('/') && options.operands.len() > 1)
            && options.operands.first() == Some(&next.as_str())
        {
            suffix = options.shift();
        }
        let script = match options.has("e expression f file") {
            true => options.values("e expression f file").collect::<Vec<_>>().join("\n"),
            false => options.shift().unwrap_or_default().into(),
        };
        for (at, _) in
            script.match_indices("w ").filter(|(at, _)| *at == 0 || script[..*at].ends_with(['/', ';'])).take(8)
        {
            let path = self.path(script[at + 2..].lines().next().unwrap_or_default());
            self.write(&path, Intent::Other, call.place.part(0));
        }
        self.edit_or_filter(call, &script, &options.operands, suffix)
    }

    fn awk(&mut self, call: &Call) -> Flow {
        let mut options = Options::parse(call.args, "F v f i e include file");
        let script = options.value("f file e").or_else(|| options.shift()).unwrap_or_default();
        options.operands.retain(|operand| !operand.contains('='));
        if options.has("f file") || script.contains("system") || script.contains("print") && script.contains(['>', '|'])
        {
            self.ledger.widen(Reach::Unknown);
            let outputs =
                script.split('>').skip(1).filter_map(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
            for (name, _) in outputs {
                let path = self.path(name);
                self.store(&path, &Flow::literal(""), Mode::Append, call.place.part(0));
            }
        }
        let in_place = options.values("i include").any(|library| library.starts_with("inplace"));
        self.edit_or_filter(call, script, &options.operands, in_place.then_some(""))
    }

    /// With a `suffix`, the script edits the files and keeps a backup of each under that suffix, if it is not empty.
    pub(super) fn edit_or_filter(&mut self, call: &Call, script: &str, files: &[&str], suffix: Option<&str>) -> Flow {
        self.spend(16 * script.len());
        let mut intent = intent_of(script);
        let Some(suffix) = suffix else {
            self.ledger.runs += 1;
            let origin = if intent == Intent::Edit { Origin::Edited } else { Origin::Computed };
            return self.shown_input(call, files).obscured(origin);
        };
        let pairs = substitutions(script).unwrap_or_default();
        for name in files {
            let path = self.path(name);
            if !self.spend(script.len() + suffix.len() + 256 * pairs.len()) {
                break;
            }
            let key = |from: &str, to: &str| (path.clone(), from.replace('\\', ""), to.replace('\\', ""));
            if intent == Intent::Edit && pairs.iter().any(|(from, to)| self.replacements.contains(&key(to, from))) {
                intent = Intent::Touch;
            }
            self.replacements.extend(pairs.iter().map(|(from, to)| key(from, to)));
        }
        self.edit(call, files, intent);
        for name in files.iter().filter(|_| !suffix.is_empty()) {
            let backup =
                if suffix.contains('*') { suffix.replacen('*', file_name(name), 1) } else { format!("{name}{suffix}") };
            let path = self.path(&backup);
            self.write(&path, Intent::Other, call.place.part(0));
        }
        Flow::default()
    }

    pub(super) fn edit(&mut self, call: &Call, files: &[&str], intent: Intent) {
        for name in files {
            let path = self.path(name);
            match self.disk.entry(&path) {
                Some(Entry::Folder | Entry::Other) => {}
                None if name.is_empty() || name.contains('*') && is_known(name) => {}
                _ => {
                    // A copy that is edited and then moved over its original is an edit of that.
                    let origin = if intent == Intent::Edit { Origin::Edited } else { Origin::Computed };
                    let content = self.contents.remove(&path).map(|content| content.obscured(origin));
                    self.write(&path, intent, call.place);
                    self.contents.extend(content.map(|content| (path, content)));
                }
            }
        }
    }
}
