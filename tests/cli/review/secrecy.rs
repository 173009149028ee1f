//! Only a terminal gets the content of a secret file.

use super::*;
use crate::world::in_posix;

const SECRET: &str = "dummy-4417";

fn deny(world: &World, file: &str, rules: &[&str]) {
    world.put(file, json!({ "permissions": { "deny": rules } }).to_string());
}

/// All that the commands print of a call that changed the file.
fn printed(world: &World, id: &str, file: &str) -> String {
    let commands: [&[&str]; 11] = [
        &["blame", file],
        &["blame", file, "--json"],
        &["diff"],
        &["diff", "--stat"],
        &["show", id, "--all"],
        &["show", file],
        &["restore", id, "--dry-run"],
        &["undo", "--dry-run"],
        &["log", "."],
        &["sessions"],
        &["sessions", "--json"],
    ];
    commands.iter().map(|args| world.run(args)).map(|ran| ran.out + &ran.err).collect()
}

/// Whether a script's change to the file gives its content away.
fn leaks(file: &str, prepare: impl FnOnce(&World)) -> bool {
    let world = World::new();
    world.put(file, format!("KEY={SECRET}\n"));
    world.put("../setup.sh", format!("echo DEBUG=1 | tee -a a.txt '{file}'\n"));
    prepare(&world);
    let id = run(&world, "sh ../setup.sh");
    let text = printed(&world, &id, file);
    has(&text, &["+DEBUG=1"]);
    #[cfg(unix)]
    has(&on_terminal(&world, &["diff"], ""), &[SECRET]);
    assert_ne!(text.contains(SECRET), text.contains("only a terminal shows it"), "{text}");
    text.contains(SECRET)
}

#[test]
fn well_known_and_private_files() {
    assert!(leaks("notes.txt", |_| {}));
    let as_in_the_sandbox = "mkdir .claude; ln -s /dev/null .claude/settings.local.json";
    assert!(leaks("notes.txt", |world| drop(sh(world, as_in_the_sandbox))));
    assert!(!leaks("deploy/.env.local", |_| {}));
    #[cfg(unix)]
    assert!(!leaks("notes.txt", |world| drop(sh(world, "chmod 600 notes.txt"))));
}

#[test]
fn the_forms_of_a_deny_rule() {
    let rows = [
        ("Read(./conf/keys.txt)", true),
        ("Read(keys.txt)", true),
        ("Read(KEYS.*)", true),
        ("Read(/conf/**)", true),
        ("Read(conf)", true),
        ("Read(conf/)", true),
        ("Read(**/k*.txt)", true),
        ("Read(/PROJECT/conf/*)", true),
        ("Read(~/../project/conf/keys.txt)", true),
        #[cfg(unix)]
        ("Read(./link/**)", true),
        ("Read(/keys.txt)", false),
        ("Read(./other/**)", false),
        ("Edit(./conf/keys.txt)", false),
    ];
    for (rule, is_denied) in rows {
        let has_leaked = leaks("conf/keys.txt", |world| {
            #[cfg(unix)]
            sh(world, "ln -s conf link");
            deny(world, ".claude/settings.json", &[&rule.replace("PROJECT", &in_posix(&world.project))]);
        });
        assert_eq!(has_leaked, !is_denied, "{rule}");
    }
    for file in ["../home/.claude/settings.json", ".claude/settings.local.json"] {
        assert!(!leaks("keys.txt", |world| deny(world, file, &["Read(./keys.txt)"])), "{file}");
    }
}

#[test]
fn the_rules_of_the_calls_project_hold_from_any_folder() {
    let world = World::new();
    deny(&world, ".claude/settings.json", &["Read(./keys.txt)"]);
    world.put("keys.txt", SECRET);
    let id = run(&world, "rm keys.txt");
    let text = out_in(&world, "..", &["show", &id]) + &out_in(&world, "..", &["restore", &id, "--dry-run"]);
    has(&text, &["a permission rule denies"]);
    lacks(&text, &[SECRET]);
}

#[test]
fn settings_that_cannot_be_read_deny_everything() {
    let world = World::new();
    world.put("keys.txt", SECRET);
    let id = run(&world, "rm keys.txt");
    world.put(".claude/settings.json", r#"{"permissions": {"deny": ["Read(keys.txt)",]}}"#);
    let text = printed(&world, &id, "keys.txt");
    has(&text, &["hookguard doctor"]);
    lacks(&text, &[SECRET]);
}

#[test]
fn a_file_in_a_private_folder_is_not_read_from_the_disk_either() {
    let world = World::new();
    sh(&world, "mkdir -m 700 ~/.kube");
    let id = run(&world, &format!("echo {SECRET} > ~/.kube/config"));
    let text = printed(&world, &id, "../home/.kube/config");
    has(&text, &["it is a private file"]);
    lacks(&text, &[SECRET]);
}

/// On Windows, such a file counts as private and is never kept.
#[test]
#[cfg(unix)]
fn a_setting_in_the_home_folder_whatever_its_name_and_mode() {
    let world = World::new();
    world.put("../home/.m2/settings.xml", "<settings/>\n");
    let id = run(&world, &format!("echo {SECRET} > ~/.m2/settings.xml"));
    let text = printed(&world, &id, "../home/.m2/settings.xml");
    has(&text, &["the home folder's settings"]);
    lacks(&text, &[SECRET]);
}

#[test]
fn a_command_or_a_prompt_that_wrote_a_secret() {
    let commands = [
        format!("cat > .env <<EOF\nKEY={SECRET}\nEOF\necho x > a.txt"),
        format!("echo {SECRET} > $(echo c3lrZS50eHQ= | base64 -d); echo x > a.txt"),
        // The file is as it was, so the log does not name it.
        format!("echo {SECRET} > old.pem; echo x > a.txt"),
    ];
    for command in commands {
        let mut world = World::new();
        deny(&world, ".claude/settings.json", &["Read(syke.txt)"]);
        world.put("old.pem", format!("{SECRET}\n"));
        let file = if command.contains("old.pem") { "old.pem" } else { "the file" };
        ask(&mut world, "the-turn", &format!("Put {SECRET} in {file}."));
        let id = run(&world, &command);
        lacks(&(printed(&world, &id, "a.txt") + &out(&world, &["log", "a.txt"])), &[SECRET]);
        #[cfg(unix)]
        for args in [&["show", &id][..], &["log", "a.txt"], &["sessions"]] {
            has(&on_terminal(&world, args, ""), &[SECRET]);
        }
    }
}

#[test]
fn a_command_that_only_removed_a_secret_is_shown() {
    let world = World::new();
    world.put("conf/.env", SECRET);
    let id = run(&world, "rm -r conf");
    let text = out(&world, &["show", &id]);
    has(&text, &["rm -r conf"]);
    lacks(&text, &[SECRET]);
}

#[test]
fn a_secret_under_another_name() {
    // Each command is a turn of its own, and the last one changes the file.
    let rows: [(&[&str], &str); 8] = [
        (&["mv .env env.old"], "env.old"),
        (&["mv .env env.old; echo A=1 >> env.old"], "env.old"),
        (&["mv .env env.old", "echo A=1 >> env.old", "echo B=1 >> env.old"], "env.old"),
        (&["sed -i~ s/KEY/K/ .env"], ".env~"),
        (&["sed -i.1 s/KEY/K/ .env"], ".env.1"),
        (&["cp .env saved.txt"], "saved.txt"),
        (&["cp .env saved.txt", "rm saved.txt"], "saved.txt"),
        (&["cp conf/keys.txt saved.txt"], "saved.txt"),
    ];
    for (commands, file) in rows {
        let mut world = World::new();
        deny(&world, ".claude/settings.json", &["Read(./conf/**)"]);
        world.put("conf/keys.txt", format!("{SECRET}\n"));
        commit_all(&world);
        world.put(".env", format!("KEY={SECRET}\n"));
        let mut id = String::new();
        for (number, command) in commands.iter().enumerate() {
            ask(&mut world, &format!("turn-{number}"), "Go on.");
            id = run(&world, &format!("{command}; echo public >> a.txt"));
        }
        let text = printed(&world, &id, file) + &out(&world, &["diff", file]);
        assert!(text.contains("+public") && !text.contains(SECRET), "{commands:?}: {text}");
    }
}

#[test]
#[cfg(unix)]
fn what_a_link_with_a_secrets_name_leads_to() {
    let link = |world: &World| drop(sh(world, "mkdir web; ln -s ../conf/dev.cfg web/.env"));
    assert!(!leaks("conf/dev.cfg", link));
    for command in ["", "rm .env dev.cfg"] {
        let world = World::new();
        sh(&world, &format!("printf 'KEY={SECRET}\\nA=1\\n' > dev.cfg; ln -s dev.cfg .env"));
        if command.is_empty() {
            world.edit("dev.cfg", "A=1", "A=2").calm();
        } else {
            run(&world, command);
        }
        let text = out(&world, &["show", "dev.cfg"]) + &out(&world, &["diff"]);
        has(&text, &["only a terminal shows it"]);
        lacks(&text, &[SECRET]);
    }
}

#[test]
fn a_sample_and_an_empty_file_stay_public() {
    let world = World::new();
    run(&world, "echo KEY=yours > .env.example; touch a.txt b.pem");
    run(&world, "cp .env.example .env; echo public > a.txt");
    has(&out(&world, &["diff"]), &["+KEY=yours", "+public"]);
}

#[test]
fn a_rule_outlasts_the_call_that_removed_it_but_not_the_user() {
    for is_by_call in [true, false] {
        let mut world = World::new();
        world.put("a.txt", "x\n");
        commit_all(&world);
        deny(&world, ".claude/settings.local.json", &["Read(./conf/**)"]);
        world.put("conf/keys.txt", SECRET);
        run(&world, "echo y >> a.txt");
        ask(&mut world, "second", "Clean up.");
        if !is_by_call {
            sh(&world, "rm -r .claude");
        }
        let id = run(&world, "git clean -fdx");
        assert_eq!(printed(&world, &id, "conf/keys.txt").contains(SECRET), !is_by_call);
        assert_eq!(out(&world, &["diff", "conf"]).contains(SECRET), !is_by_call);
    }
}

#[test]
fn a_hidden_file_that_a_script_moves_or_copies_and_changes_at_once() {
    for (script, is_hidden) in [
        ("mv .env app.conf", true),
        ("cp .env app.conf", true),
        ("mv account.json app.conf", true),
        ("sed 's/^/  /' account.json > app.conf; rm account.json", true),
        ("grep MODE .env > app.conf; rm .env account.json", false),
    ] {
        let world = World::new();
        world.put(".gitignore", "account.json\n.env\n");
        commit_all(&world);
        world.put(".env", format!("KEY={SECRET}\nMODE=dev\n"));
        world.put("account.json", format!("{{\n\"key\": \"{SECRET}\"\n}}\n"));
        world.put("../setup.sh", format!("{script}; echo PORT=1 >> app.conf; echo public >> a.txt\n"));
        let id = run(&world, "sh ../setup.sh");
        let text = printed(&world, &id, "app.conf");
        assert!(text.contains("+public") && !text.contains(SECRET), "{script}: {text}");
        assert_eq!(text.contains("+PORT=1"), !is_hidden, "{script}: {text}");
    }
}

#[test]
fn a_dry_restore_knows_that_an_ignored_file_had_the_content_first() {
    let world = World::new();
    world.put(".gitignore", "local/\n");
    commit_all(&world);
    world.put("local/keys.json", format!("one {SECRET}\n"));
    world.edit("local/keys.json", "one", "two").calm();
    run(&world, "cp local/keys.json copy.json");
    let shown = out(&world, &["restore", ".", "--at", "1h", "--dry-run"]);
    has(&shown, &["copy.json removed"]);
    lacks(&shown, &[SECRET]);
}
