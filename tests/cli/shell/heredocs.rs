//! Files whose whole content is in a command.

use hookguard::shell::{self, Dialect};

use super::{Names, hints, short, table};
use crate::world::World;

#[test]
fn the_content_is_what_bash_writes() {
    let commands = [
        "cat > a <<'E'\n$x `y` \\n \\\\ \\\n E\nE2\n\nE",
        "cat <<\"E\" > a\nx\r\nE\n",
        "cat > a <<\\E\nE\n",
        "cat > a <<E\n\\$x \\` \\\\ \\n \\\" 5$ a\\\nb\nE",
        "cat <<-'E' >a\n\t\tx\n \ty\n\tE",
        "cat <<'A' >a; tee b c >/dev/null <<'B'\n書\nA\nA\nB",
        "cat <<'E' | tee a\nx\nE\necho done",
    ];
    for command in commands {
        let world = World::new();
        assert_eq!(world.sh(command).status, 0);
        let heredocs = shell::hints(command, Dialect::Posix, &world.project, &Names::default()).heredocs;
        assert_eq!(heredocs.len(), world.project.read_dir().unwrap().count(), "{command}");
        for heredoc in heredocs {
            assert_eq!(heredoc.content, std::fs::read_to_string(heredoc.path).unwrap(), "{command}");
        }
    }
}

#[test]
fn first_and_final() {
    let rows = "
        mkdir -p d && cat > d/a <<'E'¶x¶E¶chmod +x d/a; git add d/a; cat d/a ==> d/a first final
        test -d conf && cat > a <<'E'¶x¶E ==> a first final
        cat > a <<'E'¶x¶E¶cat > b <<'E'¶y¶E ==> a first final, b first final
        cat > a <<'E'¶x¶E¶cat > a <<'E'¶y¶E ==> a first, a final
        mv a b; cat > a <<'E'¶x¶E ==> a final
        make; cat > a <<'E'¶x¶E¶make ==> a
        rm -r conf; cat > conf/a <<'E'¶x¶E¶mv conf etc ==> conf/a
        cat > a <<'E'¶x¶E¶echo y >> a ==> a first
        test -f a || cat > a <<'E'¶x¶E ==> a first
        test -f b && cat > a <<'E'¶x¶E¶true ==> a first
        if true; then cat > a <<'E'¶x¶E¶fi ==> a first
        test -f a && exit 0; cat > a <<'E'¶x¶E ==> a first
        cat > a <<'E' &¶x¶E ==> a first
        cat >> a <<'E'¶x¶E¶tee -a b <<'E'¶x¶E ==> a first final, b first final
        cat > a <<E¶$HOME¶E ==>
        cat -n > a <<'E'¶x¶E¶cat - b > c <<'E'¶x¶E¶sort > d <<'E'¶x¶E ==>
        { echo y; cat <<'E'; } > a¶x¶E ==>
        cat > a <<'E'¶cut short ==>
    ";
    table(rows, |command| {
        let mut labels = Vec::new();
        for heredoc in hints(command).heredocs {
            let first = if heredoc.is_first { " first" } else { "" };
            labels.push(format!("{}{first}{}", short(&heredoc.path), if heredoc.is_final { " final" } else { "" }));
        }
        labels.join(", ")
    });
}

#[test]
fn backticks() {
    let rows = r"
        cat > a <<E¶Call `setup --all`, then `run(x)`.¶E ==> a: setup run(x)
        cat <<E | tee -a b¶```sh¶make¶```¶E ==> b: sh
        cat > a <<'E'¶`x`¶E¶cat > b <<E¶\`x\` $(date)¶E¶cat <<E¶`x`¶E ==>
    ";
    table(rows, |command| {
        let found = hints(command).backticks;
        found.iter().map(|found| format!("{}: {}", short(&found.path), found.programs.join(" "))).collect()
    });
}
