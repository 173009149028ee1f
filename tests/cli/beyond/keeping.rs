//! Copies of what a command reaches outside the tree. The commands that run have literal paths in the scratch home.

use super::{TEXT, all_get, lived_in};

#[test]
fn what_is_reached_by_any_route_can_be_restored() {
    let commands = r#"
        find DOCS -type f -delete
        find DOCS -name '*.md' -exec rm {} \;
        find DOCS -name '*.md' -print0 | xargs -0 rm
        find DOCS -type f | grep thesis | xargs rm
        find DOCS -size -9 -name '*.md' -delete
        find DOCS -name '*.md' | xargs sed -i.bak s/one/1/
        grep -rl one DOCS | xargs rm
        rm $(find DOCS -name '*.md')
        echo DOCS/thesis.md > list; xargs rm < list
        xargs rm < listed
        trap 'rm -r DOCS' EXIT
        rm -rf link/ || true
        sh clean.sh
    "#;
    for command in commands.lines().map(str::trim).filter(|command| !command.is_empty()) {
        println!("{command}");
        let world = lived_in();
        let documents = world.home.join("Documents");
        std::os::unix::fs::symlink(&documents, world.path("link")).unwrap();
        let thesis = documents.join("thesis.md").display().to_string();
        world.put("clean.sh", format!("echo gone > {thesis}\n"));
        world.put("listed", format!("{thesis}\n"));
        world.bash(&command.replace("DOCS", documents.to_str().unwrap()));
        assert_ne!(std::fs::read_to_string(&thesis).ok().as_deref(), Some(TEXT));
        assert_eq!(world.run(&["restore", &thesis]).status, 0);
        assert_eq!(world.text(&thesis), TEXT);
    }
}

#[test]
fn what_a_mirror_or_powershell_deletes_can_be_restored() {
    for (tool, command) in [
        ("Bash", "rsync -a --delete ./ ~/Documents"),
        ("PowerShell", "gci ~/Documents -Recurse -Filter *.txt | Remove-Item"),
        ("PowerShell", "gci ~/Documents -Recurse | ? Name -like *.txt | ri"),
    ] {
        let world = lived_in();
        world.put("old/new.txt", "new\n");
        let call = world.call(tool, serde_json::json!({ "command": command }));
        call.before().silent();
        let draft = world.home.join("Documents/old/draft.txt");
        std::fs::remove_file(&draft).unwrap();
        call.after(serde_json::json!({}));
        assert_eq!(world.run(&["restore", draft.to_str().unwrap()]).status, 0, "{command}");
        assert_eq!(world.text(draft.to_str().unwrap()), TEXT);
    }
}

#[test]
fn replacing_a_private_file_is_blocked_once() {
    let world = lived_in();
    world.put("../home/.ssh/config", "Host secret\n");
    world.by_hand("chmod 700 ~/.ssh ~/.cache");
    let replacing = "
        echo 'Host a' > ~/.ssh/config
        cp a.txt ~/.ssh/config
        mv a.txt ~/.ssh/config
        make | tee ~/.ssh/config
        : > ~/.ssh/config
        find ~/.ssh -type f -delete
        dd if=a.txt of=$HOME/.ssh/config
        install -m 600 a.txt ~/.ssh/config
        rsync a.txt ~/.ssh/config
        trap 'echo > ~/.ssh/config' EXIT
        cmd /c 'echo x > %USERPROFILE%/.ssh/config'
    ";
    all_get(&world, "Bash", "deny", replacing);
    all_get(&world, "Bash", "", replacing);
    all_get(
        &world,
        "Bash",
        "",
        "cp -n a.txt ~/.ssh/config\necho x > ~/.ssh/new\nsed -i s/a/b/ ~/.ssh/config\nrm -rf ~/.cache/tool",
    );
    world.bash("cat >> ~/.ssh/config <<'E'\nHost b\nE").calm();
    assert!(!world.state_holds("Host secret"));
}

#[test]
fn what_a_command_only_looks_through_is_not_copied() {
    let world = lived_in();
    world.put("../home/Documents/diary.md", "dear diary\n");
    world.bash("latest=$(ls ~/Documents/*.md | head -1); find ~ -type f | xargs wc -l > counts").calm();
    assert!(!world.state_holds("dear diary"));
}
