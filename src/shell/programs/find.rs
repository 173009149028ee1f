//! The files that a `find` acts on.

use std::collections::VecDeque;

use crate::model::path::file_name;
use crate::model::words::among;
use crate::shell::arg::{Arg, Form};
use crate::shell::site::Site;
use crate::shell::{Entry, pattern};

/// Most files pass a test of age or owner, so all are taken to.
const BROAD_TESTS: &str = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -user -group";
const ALWAYS_TRUE: &str = "-a -and -true -depth -xdev -mount -follow";
const MAX_EXPRESSION: usize = 200;

/// What the search selects outside the watched tree. A selected folder stands for all that is in it.
/// None if some test cannot be worked out; what passes the others is then a candidate.
pub fn search(args: &[Arg], site: &mut Site) -> Option<Vec<Arg>> {
    let args = &args[args.iter().take_while(|arg| among("-H -L -P -E -x", &arg.text)).count()..];
    let is_root = |arg: &&Arg| !arg.is_option() && !among("( !", &arg.text);
    let (roots, expression) = args.split_at(args.iter().take_while(is_root).count());
    if expression.len() > MAX_EXPRESSION {
        return None;
    }
    let roots = if roots.is_empty() { vec![Arg::literal(".")] } else { site.glob(&Vec::from_iter(roots)) };
    let mut search = Search { expression, selected: Vec::new(), is_unsure: false };
    for root in roots {
        search.below(&root, site);
    }
    if search.is_unsure {
        site.add_candidates(&search.selected);
    }
    (!search.is_unsure).then_some(search.selected)
}

struct Search<'a> {
    expression: &'a [Arg],
    selected: Vec<Arg>,
    is_unsure: bool,
}

impl Search<'_> {
    fn number(&self, option: &str) -> Option<usize> {
        self.expression.windows(2).find(|pair| pair[0].text == option)?[1].text.parse().ok()
    }

    fn below(&mut self, root: &Arg, site: &Site) {
        let top = site.locate(root);
        let Some(entry) = site.disk.entry(&top).filter(|_| !site.disk.is_watched(&top)) else { return };
        let depths = self.number("-mindepth").unwrap_or(0)..=self.number("-maxdepth").unwrap_or(usize::MAX);
        let mut selected = Vec::new();
        let mut spared = 0;
        let mut waiting = VecDeque::from([(root.text.clone(), entry, 0)]);
        while let Some((path, entry, depth)) = waiting.pop_front() {
            let mut trial = Trial::new(self.expression, &path, entry);
            let is_selected = depths.contains(&depth) && trial.selects();
            self.is_unsure |= trial.is_unsure;
            if is_selected {
                selected.push(Arg::literal(path));
            } else if entry == Entry::Folder && !trial.is_pruned && depth < *depths.end() {
                let entries = site.disk.list(&site.locate(&Arg::literal(&path)), &site.disk.entries_to_search);
                let folder = path.trim_end_matches('/');
                waiting.extend(entries.into_iter().map(|(name, entry)| (format!("{folder}/{name}"), entry, depth + 1)));
            } else {
                spared += 1;
            }
        }
        if selected.len() > spared {
            site.disk.note_bulk(&top, selected.iter().map(|name| site.locate(name)));
            if site.disk.entries_to_search.is_spent() {
                selected.insert(0, Arg { text: root.text.clone(), form: Form::Files });
            }
        }
        self.selected.extend(selected);
    }
}

/// One run through the expression, for one file. A part is live if `find` would come to it.
#[derive(Default)]
struct Trial<'a> {
    rest: &'a [Arg],
    path: &'a str,
    /// As `-type` has it.
    kind: char,
    is_negated: bool,
    has_action: bool,
    is_acted_on: bool,
    is_pruned: bool,
    is_unsure: bool,
}

impl<'a> Trial<'a> {
    fn new(rest: &'a [Arg], path: &'a str, entry: Entry) -> Self {
        let kind = match entry {
            Entry::File => 'f',
            Entry::Folder => 'd',
            Entry::Other => 'l',
        };
        Self { rest, path, kind, ..Self::default() }
    }

    fn selects(&mut self) -> bool {
        let holds = self.alternatives(true);
        if self.has_action { self.is_acted_on } else { holds }
    }

    fn next(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", |arg| &arg.text)
    }

    /// Reads through the closing bracket, or to the end.
    fn alternatives(&mut self, is_live: bool) -> bool {
        let mut earlier_holds = false;
        let mut holds = true;
        loop {
            match self.next() {
                "" | ")" => return earlier_holds || holds,
                "-o" | "-or" => (earlier_holds, holds) = (earlier_holds || holds, true),
                test => holds &= self.test(test, is_live && holds && !earlier_holds),
            }
        }
    }

    fn test(&mut self, test: &str, is_live: bool) -> bool {
        match test {
            "(" => return self.alternatives(is_live),
            "!" | "-not" => {
                let negated = self.next();
                self.is_negated ^= true;
                let holds = self.test(negated, is_live);
                self.is_negated ^= true;
                return !holds;
            }
            "-name" => return pattern::fits(self.next(), file_name(self.path)),
            "-iname" => return pattern::fits(&self.next().to_lowercase(), &file_name(self.path).to_lowercase()),
            "-path" | "-wholename" => return pattern::fits(self.next(), self.path),
            "-type" => return self.next().contains(self.kind),
            // Nothing is lost with what is empty.
            "-empty" => return false,
            "-prune" => self.is_pruned |= is_live,
            // `-delete` takes a folder only once its files are gone.
            "-delete" => self.act(is_live && self.kind != 'd'),
            "-print" | "-print0" => self.act(is_live),
            "-exec" | "-execdir" => {
                while !matches!(self.next(), "" | ";" | "+") {}
                // Before another action, the program's status is a test.
                self.is_unsure |= is_live && self.rest.first().is_some_and(|next| among("-exec -delete", &next.text));
                self.act(is_live);
            }
            _ if among(ALWAYS_TRUE, test) => {}
            _ if among("-mindepth -maxdepth", test) || among(BROAD_TESTS, test) => {
                self.next();
                return !self.is_negated;
            }
            _ => {
                self.is_unsure |= is_live;
                return !self.is_negated;
            }
        }
        true
    }

    fn act(&mut self, is_live: bool) {
        self.has_action = true;
        self.is_acted_on |= is_live;
    }
}
