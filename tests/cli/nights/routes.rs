//! The same by any route: typed or hidden in a script, a command gives the same history and the same undo.

use super::chain::{self, Link};
use super::night::Night;
use super::script::{Route, Script};
use super::snapshot::{Files, Snapshot};
use super::stage::{Broken, Promise, Stage};

struct Telling {
    stage: Stage,
    looks: Vec<Files>,
    links: Vec<Link>,
    undo_status: i32,
    undone: Snapshot,
}

pub fn check(script: &Script) -> Result<(), Broken> {
    let (typed, hidden) = (tell(script, Route::Typed)?, tell(script, Route::Hidden)?);
    let broken = |what: String| {
        let [typed, hidden] = [&typed, &hidden].map(|telling| telling.stage.broken(Promise::AnyRoute, &what));
        Err(Broken { story: format!("{}\n\nand again:\n{}", typed.story, hidden.story), ..typed })
    };
    if typed.looks != hidden.looks {
        // A conflict marker can hold a commit's id, which depends on the time.
        let mut texts = typed.looks.iter().flat_map(Files::values).filter_map(|entry| entry.text());
        let has_conflict = texts.any(|text| text.contains(">>>>>>> "));
        return if has_conflict { Ok(()) } else { broken("the two nights went different ways".to_owned()) };
    }
    if typed.links != hidden.links {
        let only_in = |one: &Telling, other: &Telling| one.links.iter().find(|it| !other.links.contains(it)).cloned();
        let (only_typed, only_hidden) = (only_in(&typed, &hidden), only_in(&hidden, &typed));
        return broken(format!("the links differ: typed has {only_typed:?}, and hidden has {only_hidden:?}"));
    }
    match hidden.undone.difference(&typed.undone) {
        Some(difference) => broken(format!("after the undo of the hidden commands, {difference}")),
        None if typed.undo_status != hidden.undo_status => broken("the undo's exit status differs".to_owned()),
        None => Ok(()),
    }
}

fn tell(script: &Script, route: Route) -> Result<Telling, Broken> {
    let Night { mut stage, .. } = Night::play(Stage::new(), &script.by_route(route))?;
    let mut links = chain::links(&stage)?;
    // Each file's links stay in the log's order.
    links.sort_by(|one, other| one.path.cmp(&other.path));
    let looks = stage.looks.iter().map(|look| look.files.clone()).collect();
    let (undo_status, _) = stage.hookguard(&["undo"]);
    // The two repositories' commits differ in their times, so trees and subjects stand for them.
    let git = stage.world.sh("git symbolic-ref HEAD; git for-each-ref --format='%(refname) %(tree)'; \
                              git log -1 --format='%T %s'; git stash list --format=%T; git ls-files -s");
    let undone = Snapshot { files: stage.files(), git: git.out };
    Ok(Telling { stage, looks, links, undo_status, undone })
}
