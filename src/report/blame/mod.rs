//! Who wrote each line of a file. Serialized, a `Line` is one line of `blame --json`.

mod layout;
pub mod screen;
pub mod trace;

use jiff::Timestamp;
use serde::Serialize;

use self::trace::Origin;
use crate::model::actor::Actor;
use crate::model::record::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Agent,
    /// The agent, or somebody else while its turn ran.
    Unsure,
    /// A person, or a program that no call started.
    User,
    /// A commit that git checked out.
    Git,
    /// `undo`, `redo` or `restore`, from a version that the file's chain does not have.
    Hookguard,
    /// It is in the earliest version that is kept.
    Older,
    /// It came with a version that has no copy.
    Unknown,
}

#[derive(Serialize)]
pub struct Line<'a> {
    /// From 1.
    pub line: usize,
    pub author: Author,
    pub at: Option<Timestamp>,
    pub session: Option<&'a str>,
    pub turn: Option<&'a str>,
    pub call: Option<&'a str>,
    /// Where the file was at the time.
    pub path: Option<&'a str>,
    pub prompt: Option<&'a str>,
    /// `None` if the file's content may not be printed.
    pub text: Option<&'a str>,
    #[serde(skip)]
    pub link: Option<&'a Record<'static>>,
}

impl<'a> Line<'a> {
    /// Without its prompt. `links` are those that `origin` counts in.
    pub fn new(line: usize, text: Option<&'a str>, origin: Origin, links: &'a [Record<'static>]) -> Self {
        let link = origin.link().map(|position| &links[position]);
        let author = match origin {
            Origin::Older => Author::Older,
            Origin::Unknown => Author::Unknown,
            Origin::Git => Author::Git,
            Origin::Unlogged => Author::User,
            Origin::Link(position) => match links[position].actor() {
                Actor::FileTool | Actor::NamedEdit | Actor::Program => Author::Agent,
                Actor::Unsure => Author::Unsure,
                Actor::Outside => Author::User,
                Actor::Hookguard => Author::Hookguard,
            },
        };
        let of_call = link.filter(|link| link.is_by_call());
        Self {
            line,
            author,
            at: link.map(|link| link.changed_at.unwrap_or(link.at)),
            session: of_call.map(|link| &*link.session),
            turn: of_call.map(|link| &*link.turn).filter(|turn| !turn.is_empty()),
            call: of_call.map(|link| &*link.id),
            path: link.map(|link| &*link.path),
            prompt: None,
            text,
            link,
        }
    }
}
