//! The files that unknown programs and inline scripts mention.

use super::{all, hints, named};

#[test]
fn mentions() {
    named(
        r#"
        black a.py missing.py conf --config=b -a ==> a.py:Mention b:Mention
        sort -o a a; dd if=/dev/zero of=b; fmt *.py ==> a:Mention a.py:Mention b:Mention b.py:Mention
        python3 -c "open('a.py', 'w').write(open('missing').read())" ==> a.py:Mention
        cd conf && uv run python - <<'E'¶# it's¶p = "app.ini"; q = '../a'¶E ==> a:Mention conf/app.ini:Mention
        node -e 'fs.writeFileSync(`src/x.rs`, text)' ==> src/x.rs:Mention
        cat > /p/t.py <<'E'¶fix('a')¶E¶python3 /p/t.py ==> a:Mention /t.py:Overwrite
        make a; rm a; make a ==> a:Remove
        "#,
    );
}

#[test]
fn what_counts_as_an_inline_script() {
    let inline = "
        python3.12 -u -c pass
        .venv/bin/python <<E¶print($X)¶E
        cat <<'E' | node -¶1¶E
        perl -e 1
    ";
    all(inline, |command| hints(command).has_inline_script);
    let others = "
        python3 a.py -c x
        python3 -m black a.py
        gcc -c a
        cat <<E¶python -c 1¶E
    ";
    all(others, |command| !hints(command).has_inline_script);
}
