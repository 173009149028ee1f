//! Cases for the Windows client, which has PowerShell and no Git Bash.

use serde_json::json;

use crate::model::tool;
use crate::setup::{Route, Setup};
use crate::world::{code, in_posix};

#[test]
#[ignore = "needs npm"]
fn edits_under_other_spellings_are_of_one_file() {
    let setup = Setup::by(Route::Project);
    let world = &setup.world;
    let path = world.put("Src/Main.txt", "0\r\n");
    let before = world.snapshot();
    let text = path.to_str().unwrap();
    let mut script = vec![tool("PowerShell", json!({ "command": "New-Item other.txt" }))];
    for (number, spelling) in [in_posix(&path), text.to_lowercase(), text.to_uppercase()].iter().enumerate() {
        let (old, new) = (number.to_string(), (number + 1).to_string());
        script.push(tool("Read", json!({ "file_path": spelling })));
        script.push(tool("Edit", json!({ "file_path": spelling, "old_string": old, "new_string": new })));
    }
    script.push(tool("PowerShell", json!({ "command": "Remove-Item other.txt" })));

    let talk = setup.play(script);
    talk.undisturbed();
    assert_eq!(world.verdicts(), ["observed", "verified", "verified", "verified", "observed"]);
    assert_eq!(world.text("Src/Main.txt"), "3\r\n");
    setup.hookguard(&["undo"]);
    assert_eq!(world.snapshot(), before);
}

#[test]
#[ignore = "needs npm"]
fn set_content_turning_the_line_endings_is_told() {
    let setup = Setup::by(Route::Project);
    setup.world.put("a.py", code(5));
    let command = "(Get-Content a.py) -replace 'step_1', 'first' | Set-Content a.py";
    setup.play(vec![tool("PowerShell", json!({ "command": command }))]).spoke_once(0, "line-endings");
}
