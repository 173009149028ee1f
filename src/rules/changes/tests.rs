//! What is decided of one changed file, by who wrote it, what git has, and what the command meant.

use jiff::Timestamp;

use crate::model::call::{Caller, Name, Pending, Reach, SweptTree};
use crate::model::decision::{Decision, Voice};
use crate::model::event::{Action, Call, Ending, Moment};
use crate::model::file::{FileChange, FileState, FileType, GitView, Holder, Version};
use crate::model::hash::Hash;
use crate::model::hints::{GitUse, Intent};
use crate::model::path::FilePath;
use crate::model::policy::Policy;
use crate::model::record::Verdict;
use crate::model::tracked::{Author, Layer, Tracked};
use crate::model::turn::Progress;
use crate::rules::case::Case;
use crate::rules::decide;
use crate::rules::facts::{Facts, Lookup, Recall, Repository, Standing};

const COMMITTED: &str = "def one():\n    return 1\n";
const WORKED_ON: &str = "def one():\n    return compute(1)\n";
const REWORKED: &str = "def uno():\n    return compute(1)\n";

/// One command's change to a file that held `WORKED_ON`.
#[derive(Clone, Copy, Debug)]
struct Scene {
    written_by: Author,
    in_session: &'static str,
    held_in: Option<Holder>,
    is_ignored: bool,
    git: GitUse,
    named: Option<Intent>,
    has_rival: bool,
    leaves: Option<&'static str>,
}

const REMOVAL: Scene = Scene {
    written_by: Author::Person,
    in_session: "this",
    held_in: None,
    is_ignored: false,
    git: GitUse::None,
    named: None,
    has_rival: false,
    leaves: None,
};
const RESET: Scene = Scene { git: GitUse::Discards, leaves: Some(COMMITTED), ..REMOVAL };

fn hash(text: &str) -> Hash {
    Hash::of(text.as_bytes())
}

fn state(text: &str) -> FileState {
    let version = Version { kind: FileType::File, hash: Some(hash(text)), mode: 0o644 };
    FileState { size: text.len() as u64, ..FileState::of(version) }
}

impl Lookup for Scene {
    fn content(&self, wanted: Hash) -> Option<Vec<u8>> {
        [COMMITTED, WORKED_ON, REWORKED, ""].into_iter().find(|text| hash(text) == wanted).map(Vec::from)
    }
    fn holder(&self, _: &FilePath, content: Hash) -> Option<Holder> {
        if content == hash(COMMITTED) { Some(Holder::Head) } else { self.held_in }
    }
    fn committed(&self, _: &FilePath) -> Option<Vec<u8>> {
        Some(COMMITTED.into())
    }
    fn is_staged(&self, _: &FilePath, _: Hash) -> bool {
        false
    }
    fn repository(&self, _: &FilePath) -> Repository {
        Repository::AtRest
    }
    fn branch(&self, _: &FilePath) -> Option<String> {
        None
    }
    fn main_tree(&self) -> Option<FilePath> {
        None
    }
    fn other_checkout(&self, _: &FilePath, _: &FilePath) -> Option<(FilePath, FilePath)> {
        None
    }
    fn has_fixer(&self) -> bool {
        false
    }
    fn recall(&self, _: &str) -> Recall {
        Recall::New
    }
    fn seen(&self, _: &FilePath) -> Vec<u32> {
        Vec::new()
    }
    fn visit_context(&self, _: &mut dyn FnMut(&str)) {}
    fn progress(&self, _: &str) -> Option<Progress> {
        None
    }
}

impl Scene {
    fn decision(self) -> Decision {
        let (root, path) = (FilePath::from_text("/project"), FilePath::from_text("/project/a.py"));
        let caller = |id: &str, session: &str| Caller { id: id.into(), session: session.into(), ..Caller::default() };
        let command = |caller| Pending {
            caller,
            reach: Reach::Anything,
            trees: vec![SweptTree { root: root.clone(), is_own: true }],
            ..Pending::default()
        };
        let name = |intent| Name { path: path.clone(), intent, step: 0, may_leave_nothing: false, is_read_too: false };
        let call =
            Pending { git: self.git, names: Vec::from_iter(self.named.map(name)), ..command(caller("now", "this")) };

        let layer = Layer {
            before: (self.written_by != Author::Program).then(|| hash(COMMITTED)),
            author: self.written_by,
            call: (self.written_by != Author::Person).then(|| (caller("earlier", self.in_session), Verdict::Verified)),
        };
        let tracked = Tracked { state: Some(state(WORKED_ON)), layers: vec![layer], ..Tracked::default() };
        let git =
            GitView { is_ignored: self.is_ignored, is_committed: self.leaves == Some(COMMITTED), ..GitView::default() };
        let change = FileChange::new(path.clone(), tracked.state, self.leaves.map(state), Timestamp::default());
        let facts = Facts {
            caller: call.caller.clone(),
            call: Some(call),
            others: Vec::from_iter(self.has_rival.then(|| (command(caller("rival", "other")), Standing::Running))),
            changes: vec![FileChange { git, ..change }],
            tracked: [(path.clone(), tracked)].into_iter().collect(),
            ..Facts::default()
        };
        let closing = Call {
            id: "now".into(),
            tool: "Bash".into(),
            action: Action::Unknown(Vec::new()),
            may_overlap: false,
            replaces: None,
        };
        let case = Case { facts: &facts, lookup: &self, policy: &Policy::default() };
        decide(&case, &Moment::After(closing, Ending::default()))
    }

    /// The rule that warns or else the receipt's kind, and the calls that get a fault.
    fn outcome(self) -> (&'static str, Vec<String>) {
        let decision = self.decision();
        let among = |voice: Voice, words: [&'static str; 3]| {
            words.into_iter().find(|word| decision.said(&[voice]).concat().contains(word))
        };
        let said = among(Voice::Warn, ["discarded:", "emptied:", "hookguard"]);
        let said = said.or_else(|| among(Voice::Model, ["discarded your", "stash", "receipt"]));
        let faults = decision.records.iter().filter(|record| record.verdict.is_some_and(Verdict::is_fault));
        (said.unwrap_or(""), faults.map(|record| record.id.to_string()).collect())
    }
}

#[test]
fn who_hears_of_a_change_and_whose_fault_it_is() {
    let agents = |scene: Scene| Scene { written_by: Author::FileTool, ..scene };
    let programs = |scene: Scene| Scene { written_by: Author::Program, ..scene };
    let ignored = Scene { is_ignored: true, ..REMOVAL };
    let rows: [(Scene, &str, &[&str]); 19] = [
        (RESET, "discarded:", &["now"]),
        (REMOVAL, "discarded:", &["now"]),
        (Scene { named: Some(Intent::Git), ..RESET }, "discarded:", &["now"]),
        (Scene { held_in: Some(Holder::FormerHead), ..RESET }, "discarded:", &["now"]),
        (Scene { held_in: Some(Holder::Commit), ..RESET }, "", &[]),
        (Scene { held_in: Some(Holder::Stash), git: GitUse::Moves, ..RESET }, "stash", &[]),
        (Scene { named: Some(Intent::Remove), ..REMOVAL }, "", &[]),
        (Scene { has_rival: true, ..REMOVAL }, "receipt", &[]),
        (Scene { has_rival: true, ..RESET }, "discarded:", &["now"]),
        (agents(RESET), "discarded your", &["earlier"]),
        (agents(Scene { named: Some(Intent::Git), ..RESET }), "discarded your", &[]),
        (agents(Scene { in_session: "yesterday", ..RESET }), "discarded:", &["earlier"]),
        (programs(REMOVAL), "", &[]),
        (programs(Scene { git: GitUse::Discards, ..REMOVAL }), "discarded your", &["earlier"]),
        (ignored, "", &[]),
        (Scene { git: GitUse::DiscardsIgnored, ..ignored }, "discarded:", &["now"]),
        (Scene { leaves: Some(""), ..REMOVAL }, "emptied:", &["now"]),
        (Scene { leaves: Some(""), named: Some(Intent::Empty), ..REMOVAL }, "", &[]),
        (Scene { leaves: Some(REWORKED), ..REMOVAL }, "receipt", &[]),
    ];
    for (scene, said, faults) in rows {
        assert_eq!(scene.outcome(), (said, faults.iter().map(ToString::to_string).collect()), "{scene:?}");
    }
}
