//! What the hook says of commands that really run.

use crate::world::{Ran, World};

const TEXT: &str = "one\ntwo\nthree\n";

/// Really runs each line in a fresh project.
fn run_each(commands: &str, check: impl Fn(&World, Ran)) {
    for command in commands.lines().map(str::trim).filter(|command| !command.is_empty()) {
        println!("{command}");
        let world = World::new();
        for name in ["a.py", "conf/b.ini", "conf/c d.ini"] {
            world.put(name, TEXT);
        }
        check(&world, world.bash(&command.replace('¶', "\n")));
    }
}

// `-i.bak` is the one form that GNU and BSD sed share.

#[test]
fn the_hook_warns_of_an_edit_that_matched_nothing() {
    let commands = r#"
        sed -i.bak s/four/4/ a.py
        cd conf && sed -i.bak -e s/four/4/ *.ini && echo done
        for f in conf/*; do sed -i.bak s/four/4/ "$f"; done
        find . -name '*.ini' -exec sed -i.bak s/four/4/ {} \;
        grep -rl one --include=*.py . | xargs sed -i.bak s/four/4/
        F=a.py; sed s/four/4/ $F > $F.new && mv $F.new $F
        t=$(mktemp ./t.XXXXXX); awk '{sub(/four/, 4)} 1' a.py > "$t"; mv "$t" a.py
        sed -i.bak s/one/1/ conf/b.ini; sed -i.bak s/four/4/ a.py
        bash <<'E'¶fix() { sed -i.bak "$1" a.py; }¶fix s/four/4/¶E
    "#;
    run_each(commands, |_, reply| reply.alarm("unchanged", 0));
}

#[test]
fn the_hook_warns_of_an_emptied_file_and_can_put_it_back() {
    let commands = r#"
        sed s/one/1/ a.py > a.py
        tr a-z A-Z < a.py > ./a.py
        (cd conf; grep -v two ../a.py > ../a.py)
        F=a.py; no-such-generator > "$F"
        no-such-generator | sort > a.py
        cat missing > a.py
        false > a.py
        sed -n -i.bak s/one/1/ a.py
        no-such-generator > new; mv new a.py
    "#;
    run_each(commands, |world, reply| {
        reply.alarm("emptied", 0);
        assert_eq!((world.run(&["restore", "a.py"]).status, &*world.text("a.py")), (0, TEXT));
    });
}

#[test]
fn the_hook_keeps_what_a_command_removes_or_replaces() {
    let commands = "
        rm -rf conf
        mv conf etc
        cd conf; rm *.ini
        find . -name '*.ini' -delete
        echo new | tee conf/b.ini
    ";
    run_each(commands, |world, reply| {
        reply.calm();
        assert_eq!((world.run(&["restore", "conf/b.ini"]).status, &*world.text("conf/b.ini")), (0, TEXT));
    });
}

#[test]
fn the_hook_is_calm_about_honest_commands() {
    let commands = r#"
        sed -n 1p a.py; grep -c one conf/*; echo 'sed -i s/x/y/ a.py'
        sed -i.bak s/one/1/ a.py conf/*
        sed -i.bak s/one/1/ a.py; sed -i.bak s/four/4/ a.py conf/b.ini; sed -i.bak s/two/2/ conf/b.ini
        sed -i.bak s/one/1/ a.py; cat a.py; mv a.py.bak a.py
        sed -i.bak s/one/uno/ a.py && sed -i.bak s/uno/one/ a.py
        cp a.py keep; sed -i.bak 1d a.py; wc -l a.py; cat keep > a.py
        sed -i.bak 's/[[:space:]]*$//' a.py conf/*
        grep -q four a.py && sed -i.bak s/four/4/ a.py
        if [ -f missing ]; then sed -i.bak s/one/1/ a.py; fi
        grep -rl four . | while read -r f; do sed -i.bak s/four/4/ "$f"; done
        sed -i.bak s/four/4/ a.py & wait
        printf 'one\ntwo\nthree\n' > a.py
        cp conf/b.ini a.py; touch a.py
        sort a.py -o a.py; sort a.py -o a.py
        : > a.py; cat /dev/null > conf/b.ini; printf '' > 'conf/c d.ini'
        true 2> a.py
    "#;
    run_each(commands, |_, reply| reply.calm());
}

#[test]
fn the_hook_logs_a_command_that_it_cannot_follow() {
    let world = World::new();
    world.call("Bash", serde_json::json!({ "command": "$(".repeat(10_000) })).before().silent();
    assert_eq!(world.verdicts(), ["unverified"]);
}
