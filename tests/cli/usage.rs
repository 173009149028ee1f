//! Help, version and completions.

use crate::world::World;

fn commands(world: &World) -> Vec<String> {
    let help = world.run(&["--help"]).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect();
    assert!(names.len() > 8, "{help}");
    names.into_iter().filter(|name| name != "help").collect()
}

#[test]
fn every_command_has_an_example_and_is_in_the_manual_with_its_options() {
    let (world, page) = (World::new(), include_str!("../../docs/commands.md"));
    for command in commands(&world) {
        let help = world.run(&[&command, "--help"]).out;
        assert!(help.contains(&format!("Example:\n  hookguard {command}")), "{help}");
        let row = page.lines().find(|line| line.starts_with(&format!("| `{command}"))).expect(&command);
        let options = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        for option in options.map(|option| option.trim_end_matches([',', '.'])) {
            assert!(row.contains(option), "{option} is missing from {row}");
        }
    }
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(World::new().run(&["--version"]).out, concat!("hookguard ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn bash_completes_a_command_and_an_option() {
    let world = World::new();
    world.put("completions.bash", world.run(&["completions", "bash"]).out);
    let script = r#"source completions.bash
        try() { COMP_WORDS=(hookguard "$@"); COMP_CWORD=$#; _hookguard hookguard "${!#}" ""; echo "${COMPREPLY[@]}"; }
        try doc; try restore --fo"#;
    assert_eq!(world.sh(script).out, "doctor\n--force\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(world.run(&["completions", shell]).out.contains("restore"), "{shell}");
    }
}
