//! The files that a command names, and what it means to do to them.

use super::{all, hints, named, short, table};

#[test]
fn redirects() {
    named(
        r#"
        gen > a; gen >| b; gen 1>c 2>/dev/null; gen 2 > d ==> a:Generate b:Generate c:Generate d:Generate
        gen | tee a b >/dev/null ==> a:Generate b:Generate
        cat missing > a; false > b; printf %s "$(gen)" > c ==> a:Generate b:Generate c:Generate
        gen > t && mv t a ==> a:Generate t:Move
        gen >> a; gen | tee -a b ==> a:Amend b:Amend
        true 2> a; gen &> b; gen > c 2>&1; gen 2>&1 | tee d ==> a:Overwrite b:Overwrite c:Overwrite d:Overwrite
        gen 2>&1 > a; echo x > b ==> a:Generate b:Overwrite
        : > a; > b; echo -n > c; cat /dev/null > d ==> a:Empty b:Empty c:Empty d:Empty
        printf '' > a; truncate -s 0 b; cp /dev/null c; gen > d; true > d ==> a:Empty b:Empty c:Empty d:Empty
        cat <<EOF > a¶$(rm b) it's ( "¶EOF¶rm a.py ==> a:Overwrite a.py:Remove b:Remove
        sed s/x/y/ a > a ==> a:Generate!
        cat a | sort | uniq > ./a ==> a:Generate!
        jq .x < a > a; gen < b > b ==> a:Generate! b:Generate!
        grep -v x a | tee a ==> a:Generate!
        python3 tool.py a > a ==> a:Generate!
        while read l; do echo "$l"; done < a > a ==> a:Generate!
        echo "$(sed s/x/y/ a)" > a; git show HEAD:b > b ==> a:Generate b:Generate
        grep a b > a; gen | grep x | sort > c; git diff > d ==> a:Generate? c:Generate? d:Generate?
        "#,
    );
}

#[test]
fn edits() {
    named(
        r#"
        sed -i s/x/y/ a b conf ==> a:Edit b:Edit
        sed -i '' 's/x/y/' a; sed -i '' -e 's/x/y/' b ==> a:Edit b:Edit
        sed -i .bak s/x/y/ a ==> a:Edit a.bak:Overwrite
        sed -e s/x/y/ -i .hidden ==> .hidden:Edit
        gsed -Ei.bak -e s/x/y/ -e s/z/w/ a ==> a:Edit a.bak:Overwrite
        /usr/bin/sed --in-place --expression=3d -- a ==> a:Edit?
        sed -i '/x/d' a; sed -n -i s/x/y/ b ==> a:Edit? b:Edit
        sed -i d a; sed -i '1,$d' b ==> a:Empty? b:Empty?
        perl -0pi -e 's/x/y/' a; ruby -i -pe 'gsub(/x/, "y")' b ==> a:Edit b:Edit
        awk -i inplace -v n=1 '{sub(/x/,"y")}1' a ==> a:Edit
        yq -i '.x = 1' a; sd x y b ==> a:Edit b:Edit
        sed s/x/y/ a | sponge a ==> a:Edit
        sed s/x/y/ a > t && mv t a ==> a:Edit t:Move
        grep -v x a > t && mv t a ==> a:Edit? t:Move
        t=$(mktemp); jq --arg v 1 '.x=$v' a > "$t" && mv "$t" a ==> a:Edit
        awk 'NR!=3' a > a.$$ && cat a.$$ > a ==> a:Edit
        cp a t; sed s/x/y/ t > a ==> a:Edit t:Overwrite
        cp a a.bak && sed -i s/x/y/ a && chmod +x a && make a ==> a:Edit a.bak:Overwrite
        sed -i s/x/y/ a; echo next; sed -i s/z/w/ a ==> a:Edit
        "#,
    );
}

#[test]
fn edits_that_may_rightly_change_nothing() {
    named(
        r#"
        sed -i.bak s/x/y/ a; make; mv a.bak a ==> a:Amend a.bak:Move
        cp a t; sed -i s/x/y/ a; make; cat t > a ==> a:Amend t:Overwrite
        sed -i s/x/y/ a; make; git checkout -- a ==> a:Git
        sed -i s/x/y/ a; git stash ==> a:Amend
        sed -i s/x/y/ a; make; sed -i s/z/w/ a ==> a:Amend
        sed -i s/x/y/ a && sed -i s/y/x/ a ==> a:Amend
        trap 'mv t a' EXIT; sed -i s/x/y/ a ==> a:Amend
        sed -i s/x/y/ a "$OTHER" ==> a:Amend
        sed -i s/x/y/ a & ==> a:Amend
        sed -i 's/[[:space:]]*$//' a; sed -i 's/\r$//' b; sed -i '/^$/d' c ==> a:Amend b:Amend c:Amend?
        perl -pi -e 's/\s+$/\n/' a ==> a:Amend
        jq . b > t && mv t b ==> b:Generate t:Move
        "#,
    );
}

#[test]
fn edits_of_unnamed_files() {
    let edits = r"
        find . -name '*.rs' | xargs sed -i s/x/y/
        find . -exec sed -i s/x/y/ {} +
        grep -rl x . | xargs -I% sh -c 'perl -pi -e s/x/y/ %'
        sed -i s/x/y/ $(rg -l x)
        git ls-files | while read -r f; do sed -i s/x/y/ $f; done
    ";
    all(edits, |command| hints(command).edits_unnamed);
    let others = r"
        sed -i s/x/y/ a *.py
        find . | xargs sed -i 's/ *$//'
        find . | xargs sed -i s/x/y/; make; git checkout .
        find . | xargs sed -i s/x/y/; make; find . | xargs sed -i s/y/x/
        find . | xargs rm
    ";
    all(others, |command| !hints(command).edits_unnamed);
}

#[test]
fn copies_moves_and_removals() {
    named(
        r#"
        rm -f missing src/* "" ==> missing:Remove src/x.rs:Remove
        rm -rf src/ conf/*; shred -n 1 -u a ==> a:Shred conf/app.ini:Remove conf/b.ini:Remove src:Remove
        mv a c ==> a:Move c:Overwrite
        mv a b conf ==> a:Move b:Move conf/a:Overwrite conf/b:Overwrite
        mkdir -p new/sub && mv a new ==> a:Move new/a:Overwrite
        mv conf etc/ ==> conf:Move etc:Overwrite
        cp -r conf src; cp -T a src/deep/z.md ==> src/conf:Overwrite src/deep/z.md:Overwrite
        cp -a conf/. src; cp -t conf a ==> conf/a:Overwrite src/app.ini:Overwrite src/b.ini:Overwrite
        cp a{,.bak}; ln -sf a c ==> a.bak:Overwrite c:Overwrite
        touch -d now a; chmod -x b; chmod -R 755 conf; mkdir new ==> a:Mention b:Mention
        rm a; touch a; mv b c; gen > b ==> a:Remove b:Generate c:Overwrite
        "#,
    );
}

#[test]
fn git() {
    named(
        r#"
        git -C conf restore app.ini; git checkout main a; git restore --staged b ==> a:Git conf/app.ini:Git
        git checkout -- src '*.py' :/; git checkout main; git checkout -b a ==> src:Git
        git rm -r conf; git mv a c; git rm --cached b ==> a:Move c:Overwrite conf:Remove
        git worktree remove --force ../w ==> /w:Git
        git clean -fd src; git add a; git stash push -- b ==> src:Git
        "#,
    );
}

#[test]
fn folders_variables_and_control_flow() {
    let rows = r#"
        (cd conf; rm app.ini); rm a ==> conf/app.ini a
        ((cd conf; rm app.ini) && rm a) ==> conf/app.ini a
        pushd conf; popd; cd src; cd -; cd conf | cat; rm a ==> a
        cd conf || exit 1; rm b.ini ==> conf/b.ini
        cd conf || cd src; rm b.ini ==>
        cd "$(somewhere)"; cd ..; rm a *.py /p/p/b ==> b
        cd src; cd "$(git rev-parse --show-toplevel)"; rm a $(pwd)/b ==> a b
        D=conf F=app; rm "$D/${F}.ini" ==> conf/app.ini
        export F=~/x; rm $F ~/y $INHERITED/z $UNSET/w ~other/v ==> /home/x /home/y /inherited/z
        F='a b'; rm $F "$F" ==> a b a b
        F=a; F=b true; rm $F ==> a
        if x; then F=a; else F=b; fi; rm $F ==>
        L=(a "b"); L+=(*.py); rm "${L[@]}" ==> a b a.py b.py
        for f in *.py; do rm "$f" "${f%.*}.pyc" "${f%%.*}"; done ==> a.py a.pyc b.py b.pyc
        rm n{1..2} {x,y{,z}} '{q,r}' ==> n1 n2 x y yz {q,r}
        rm */*.ini *.none "*".py [id].tsx ==> conf/app.ini conf/b.ini *.py [id].tsx
        fix() { local f=$1; rm "$f" "$@"; }; fix a b ==> a b
        function unused { rm a; }¶used()¶{ rm b; }¶used ==> b
        if x; then rm a; elif y; then rm b; else rm c; fi ==> a b c
        (case $1 in if|b) rm a;; (*) rm b;; esac) ==> a b
        for ((i=0; i<3; i++)); do rm a; done; until x; do rm b; done ==> a b
        x=$(case a in a) rm a;; esac) &&¶ rm \¶ b ==> a b
        git commit -m "$(cat <<'EOF'¶1) don't rm a¶EOF¶)" && rm b ==> b
        time -p rm a; ! time (rm b); echo `rm c` $'\'' ==> a b c
        sudo -u x env -C conf A=1 timeout -s KILL 5 nice rm app.ini ==> conf/app.ini
        bash -euo pipefail -c 'cd conf; rm "$1"' _ app.ini; rm a ==> conf/app.ini a
        sh <<'E'¶rm a¶E¶eval "rm b" ==> a b
        rm a¶echo 'open ==> a
    "#;
    table(rows, |command| hints(command).named.iter().map(|named| short(&named.path)).collect::<Vec<_>>().join(" "));
}

#[test]
fn entered_folders() {
    let entered = hints("(cd conf; make); git -C ../w status; cd /p/p/conf; cd $UNSET").entered;
    assert_eq!(entered.iter().map(|path| short(path)).collect::<Vec<_>>(), ["conf", "/w"]);
}

#[test]
fn jobs_that_outlive_the_call() {
    all("gen &\n(gen &); wait\nnohup gen > a 2>&1 &\nsetsid gen\nsh -c 'gen &'", |command| hints(command).outlives);
    all("gen && gen &> a\ngen & gen & wait", |command| !hints(command).outlives);
}

#[test]
fn steps_follow_places_in_the_text() {
    let rows = "
        sed -i s/x/y/ a b; sed -i s/x/y/ a.py ==> [0, 0, 2]
        for f in a b; do sed -i s/x/y/ $f; done ==> [0, 0]
        sh -c 'sed -i s/x/y/ a'; sh -c 'sed -i s/x/y/ b' ==> [0, 1]
        sed -i s/x/y/ a; sed -i s/z/w/ a b ==> [0, 0]
    ";
    table(rows, |command| {
        let steps: Vec<u32> = hints(command).named.iter().map(|named| named.step).collect();
        let first_with = |step| steps.iter().position(|other| other == step).unwrap();
        format!("{:?}", Vec::from_iter(steps.iter().map(first_with)))
    });
}

#[test]
fn devices() {
    named(if cfg!(windows) {
        "gen > /dev/null > NUL 2> conf/nul > /usr/a > a ==> a:Generate"
    } else {
        "gen > /dev/shm/a > /dev/null >/proc/x 2>/dev/stderr ==> /dev/shm/a:Overwrite"
    });
}
