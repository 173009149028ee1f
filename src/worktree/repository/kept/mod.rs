//! What is kept of repositories, in `repositories/` in the state directory.
//!
//! | Path | Holds |
//! |---|---|
//! | `KEY.sha1/`, `KEY.sha256/` | One repository's objects, and the file `origin` with its path |
//! | `KEY.tree/` | One work tree's latest snapshot with its links, and the notes on its steps |
//! | `KEY.tree/retired-NAME/` | The last snapshot of a repository that went |

mod durable;
mod keeper;
mod notes;
mod objects;
mod place;
mod room;
mod shelf;
mod tidy;

pub use self::durable::{is_intact, sync_copies};
pub use self::keeper::Keeper;
pub use self::notes::Notes;
pub use self::objects::{KeptObjects, ObjectFolder};
pub use self::room::let_go_bytes;
pub use self::shelf::Shelf;
pub use self::tidy::{forget, has_let_go, is_kept, make_room, tidy};
