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
        awk '{' a.py > new 2>/dev/null; mv new a.py
        no-such-generator > a.py 2>/dev/null || true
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
        echo new | tee conf/b.ini
    ";
    run_each(commands, |world, reply| {
        reply.blameless();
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
        true > conf/b.ini; grep -c four conf/b.ini
        sed -i.bak '/[a-z]/d' a.py
        grep four a.py > conf/b.ini
        grep four a.py > conf/b.ini; echo "errors: 0"
    "#;
    run_each(commands, |_, reply| reply.blameless());
}

/// Plays a command that leaves the files with these texts, so that it needs no interpreter.
fn pretend(world: &World, command: &str, files: &[(&str, &str)]) -> Ran {
    let call = world.call("Bash", serde_json::json!({ "command": command }));
    call.before().silent();
    files.iter().for_each(|(name, text)| std::fs::rename(world.put("temp", text), world.path(name)).unwrap());
    call.after(serde_json::json!({}))
}

#[test]
fn a_script_that_missed_one_of_its_files_gets_a_receipt() {
    let world = World::new();
    let _ = ["a.py", "b.py"].map(|name| world.put(name, TEXT));
    let script = "python3 - <<'E'\ndef swap(p, a, b):\n    s = open(p).read()\n    open(p, 'w').write(s.replace(a, b))\n\
                  swap('a.py', 'one', '1')\nswap('b.py', 'four', '4')\nE";
    let reply = pretend(&world, script, &[("a.py", "1\ntwo\nthree\n"), ("b.py", TEXT)]);
    reply.calm();
    assert!(reply.told().contains("b.py: written again with the same content"), "{reply:?}");
}

#[test]
fn only_the_form_that_a_command_speaks_of_may_change_in_silence() {
    for (arguments, warned) in
        [(r"'one', r'\ref'", [true, true]), (r"'one\r', '1'", [false, true]), (r"'\ufeffone', '1'", [true, false])]
    {
        let world = World::new();
        world.put("a.txt", "\u{feff}one\r\ntwo\r\nthree\r\n");
        let script =
            format!("python3 - <<'E'\ns = open('a.txt').read()\nopen('a.txt', 'w').write(s.replace({arguments}))\nE");
        let shown = pretend(&world, &script, &[("a.txt", "1\ntwo\nthree\n")]).shown();
        assert_eq!(["line-endings:", "bom:"].map(|rule| shown.contains(rule)), warned, "{arguments}: {shown}");
    }
}

#[test]
fn an_edit_that_changed_nothing_bears_out_no_claim() {
    let world = World::new();
    world.put("a.py", TEXT);
    world.write("README.md", TEXT).silent();
    world.bash("sed -i.bak s/four/4/ a.py; sh -c 'mkdir dist; touch dist/$0.js' bundle").alarm("unchanged", 0);
    let reply = world.stop("I updated `a.py` and `readme.md`. I created `bundle.js`.");
    reply.alarm("false-claim", 2);
    assert!(reply.err.contains("a.py") && !reply.err.contains(".md") && !reply.err.contains(".js"), "{reply:?}");
}

#[test]
fn what_grep_showed_counts_as_seen() {
    let world = World::new();
    world.put("a.py", crate::world::code(20));
    world.bash("grep -n '' a.py").silent();
    world.write("a.py", "pass\n").calm();
}

#[test]
fn a_command_that_cannot_be_read_is_watched_all_the_same() {
    let world = World::new();
    world.put("a.py", TEXT);
    pretend(&world, &"$(".repeat(10_000), &[("a.py", "")]).alarm("emptied", 0);
}
