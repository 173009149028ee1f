//! A repository as state that calls change: reading it at each look, keeping it, and putting it back.
//!
//! A look takes a [snapshot](snapshot::Snapshot) of git's small files and links its objects. Refs, the stash list and
//! the rest are read from the snapshot, so that what is reported is always what was kept.

mod capture;
mod change;
mod damage;
mod foreign;
mod history;
mod kept;
mod lines;
mod look;
mod loss;
mod origin;
mod parts;
mod rewind;
mod snapshot;
mod staged;
mod state;

pub(super) use self::capture::Occasion;
pub(super) use self::foreign::{ForeignMove, ForeignStore};
pub use self::history::{CommitHistory, holder, shares_root, versions};
pub(super) use self::history::{has_all_of_gone, mode_of};
pub use self::kept::{forget, has_let_go, is_kept, let_go_bytes, make_room, tidy};
pub(super) use self::kept::{is_intact, sync_copies};
pub(super) use self::look::{Look, look};
pub(super) use self::origin::Origins;
pub(super) use self::parts::is_shared;
pub use self::rewind::{Maker, Rewind};
pub(super) use self::state::GitState;
