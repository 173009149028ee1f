//! The targets, intent and reach found in shell text.

use super::{plan, short, table, targets};

#[test]
fn redirects() {
    targets(
        r#"
        gen > a ==> a:Generate
        gen >| a ==> a:Generate
        gen 1>a 2>/dev/null ==> a:Generate
        gen | tee a b >/dev/null ==> a:Generate b:Generate
        gen 2 > a ==> a:Generate
        cat missing > a ==> a:Generate
        false > a; sh -c 'exit 1' > b; printf %s "$(gen)" > c ==> a:Generate b:Generate c:Generate
        gen > t && mv t a ==> a:Generate t
        gen > /dev/shm/a ==> /dev/shm/a:Generate
        gen >> a; gen | tee -a b ==> a b
        gen 2> a; gen &> b; gen > c 2>&1; gen >& d ==> a b c d
        : > a; > b; echo -n > c; cat /dev/null > d; true > e; printf '' > f ==> a b c d e f
        truncate -s 0 a; cp /dev/null b; dd if=/dev/null of=c; touch -d now d ==> a b c d
        gen > a; : > a ==> a
        cat > a <<'EOF'¶$(rm b) > c¶EOF ==> a
        cat <<EOF > a¶$(rm b) it's ( "¶EOF¶rm a.py ==> a a.py b
        cat <<-A >a; cat <<B >b¶	x¶	A¶rm a.py¶B ==> a b
        sed s/x/y/ a > a ==> a:Clobber
        cat a | sort | uniq > ./a ==> a:Clobber
        jq .x < a > a ==> a:Clobber
        grep -v x a | tee a ==> a:Clobber
        python3 tool.py a > a ==> a:Clobber
        while read l; do echo "$l"; done < a > a ==> a:Clobber
        echo "$(sed s/x/y/ a)" > a ==> a:Generate
        grep a b > a ==> a:Generate
        git show HEAD:a > a ==> a:Generate
        gen > /dev/null 2>&1 >&2 >/proc/x >/dev/stderr ==>
        [[ a > b && ( c < d ) ]]; (( a > b )); echo $((a >> b)) '>' "> a" \> b # > a ==>
        diff <(sort a) <(sort b > c) ==> c:Generate
        gen > >(tee a) ==> a
        "#,
    );
}

#[test]
fn edits_in_place() {
    targets(
        r#"
        sed -i s/x/y/ a b ==> a:Edit b:Edit
        sed -i '' 's/x/y/' a ==> a:Edit
        sed -i '' -e 's/x/y/' a ==> a:Edit
        sed -i .bak s/x/y/ a ==> a.bak a:Edit
        sed -e s/x/y/ -i .hidden ==> .hidden:Edit
        gsed -Ei.bak -e s/x/y/ -e s/z/w/ a ==> a.bak a:Edit
        /usr/bin/sed --in-place --expression=3d -- a ==> a:Edit
        sed s/x/y/ a -i ==> a:Edit
        sed -n 's/x/y/w out' a ==> out
        perl -pi -e 's/x/y/' a ==> a:Edit
        perl -0777 -i.orig -pe 's/x/y/' a ==> a.orig a:Edit
        perl -0pi -e 's/x/y/' a ==> a:Edit
        ruby -i -pe 'gsub(/x/, "y")' a ==> a:Edit
        awk -i inplace -v n=1 '{sub(/x/,"y")}1' a ==> a:Edit
        awk '{print > "out"}' a ==> out
        yq -i '.x = 1' a ==> a:Edit
        sd x y a ==> a:Edit
        sed s/x/y/ a | sponge a ==> a:Edit
        sed s/x/y/ a > t && mv t a ==> a:Edit t
        t=$(mktemp); jq --arg v 1 '.x=$v' a > "$t" && mv "$t" a ==> a:Edit
        awk 'NR!=3' a > a.$$ && cat a.$$ > a ==> a:Edit
        cp a t; sed s/x/y/ t > a ==> a:Edit t
        cp a a.bak && sed -i s/x/y/ a && make ==> a.bak a:Edit
        sed -i s/x/y/ a; echo next; sed -i s/z/w/ a ==> a:Edit
        sed -i/ s/x/y/ conf; sed -n 'w src' a ==>
        sed -i d a; sed -i '1,$d' b ==> a b
        sed -n 1p a; perl -ne print a; awk '$1 > 2' a; echo sed -i s/x/y/ a ==>
        "#,
    );
}

#[test]
fn edits_that_may_rightly_change_nothing() {
    targets(
        r#"
        sed -i.bak s/x/y/ a; make; mv a.bak a ==> a.bak a:Touch
        cp a t; sed -i s/x/y/ a; make; cp t a ==> a:Touch t
        cp a t; sed -i s/x/y/ a; make; cat t > a ==> a:Touch t
        cp b a; sed -i s/x/y/ a ==> a:Touch
        sed -i s/x/y/ a; make; git checkout -- a ==> a:Touch
        sed -i s/x/y/ a; git stash ==> a:Touch
        sed -i s/x/y/ a; make; sed -i 3d a ==> a:Touch
        sed -i s/x/y/ a && sed -i s/y/x/ a ==> a:Touch
        trap 'mv t a' EXIT; sed -i s/x/y/ a ==> a:Touch
        sed -i s/x/y/ a "$OTHER" ==> a:Touch
        sed -i s/x/y/ a & ==> a:Touch
        (sleep 1; gen > a) & ==> a:Touch
        nohup sed -i s/x/y/ a ==> a:Touch
        sed -i 's/[[:space:]]*$//' a; sed -i 's/\r$//' b; sed -i '/^$/d' a.py ==> a.py:Touch a:Touch b:Touch
        perl -pi -e 's/\s+$/\n/' a ==> a:Touch
        sort -o a a; jq . b > t && mv t b ==> a:Generate b:Generate t
        black a.py; npx prettier --write 'b' src/*.rs; gofmt -l a; ruff format --check b.py ==> a.py:Touch b:Touch src/x.rs:Touch
        sed -i s/x/y/ a.py && python -m black a.py ==> a.py:Touch
        yarn prettier --write a; pnpm eslint --fix b; yarn add a.py ==> a:Touch b:Touch
        git merge-file -L ours a a.py b.py; git merge-file -p b a.py b.py ==> a:Touch
        patch -p1 <<'E'¶--- a/src/x.rs¶+++ b/src/x.rs¶E ==> src/x.rs:Touch
        git apply <<'E'¶--- /dev/null¶+++ b/new¶E ==> new:Touch
        "#,
    );
}

#[test]
fn copies_moves_and_removals() {
    targets(
        r#"
        rm -f a missing conf ==> a
        rm -rf src ==> src/deep/y.rs src/deep/z.md src/x.rs
        rm -rf docs ==> docs/build/page.md
        rm -rf node_modules target/debug build node_modules/*; cd target; rm -r debug ==>
        mv a c ==> a c
        mv a b conf ==> a b conf/a conf/b
        mkdir -p new/sub && mv a new ==> a new/a
        mv conf etc ==> conf/app.ini conf/b.ini etc/app.ini etc/b.ini
        cp -r conf src ==> src/conf/app.ini src/conf/b.ini
        cp -a conf/. src; cp -t conf a ==> conf/a src/app.ini src/b.ini
        cp *.py conf/ ==> conf/a.py conf/b.py
        cp a{,.bak} ==> a.bak
        install -m 644 a b; ln -sf a c ==> b c
        curl -sSLo a https://example.test/x; curl -O https://example.test/b?q ==> a:Generate b:Generate
        git -C conf restore app.ini; git checkout main a; git checkout main; git restore --staged b ==> a conf/app.ini
        git rm -r conf; git mv a c; git rm --cached b ==> a c conf/app.ini conf/b.ini
        git checkout -- '*.rs' ==> src/deep/y.rs src/x.rs
        "#,
    );
}

#[test]
fn folders_variables_and_control_flow() {
    targets(
        r#"
        cd conf && rm app.ini ==> conf/app.ini
        (cd conf; rm app.ini); rm a ==> a conf/app.ini
        ((cd conf; rm app.ini) && rm a) ==> a conf/app.ini
        pushd conf; popd; cd src; cd -; cd conf | cat; rm a ==> a
        cd missing; rm a ==> a
        cd missing && rm a ==>
        cd conf || cd src; rm b.ini ==> conf/b.ini
        cd "$(somewhere)"; cd ..; : > a; : > /p/b ==> b
        cd src; cd "$(git rev-parse --show-toplevel)"; rm a ==> a
        D=conf F=app; rm "$D/${F}.ini" ==> conf/app.ini
        export F=~/x; : > $F > ~/y > $INHERITED/z > "${UNSET:-d}" ==> /home/x /home/y /inherited/z d
        F='a b'; rm $F; : > "$F" ==> a a b b
        F=a; F=b true; rm $F ==> a
        L=(a "b"); L+=(a.py); rm "${L[@]}"; : > ${L[1]}.x ==> a a.py b b.x
        for f in *.py; do mv "$f" "${f%.py}.txt"; done ==> a.py a.txt b.py b.txt
        f=src/x.rs; touch "${f##*/}" ${f/x/y} $(dirname $f)/$(basename $f .rs).o ==> src/x.o src/y.rs x.rs
        touch n{1..2} {x,y{,z}} '{q,r}' ==> n1 n2 x y yz {q,r}
        rm src/**/*.rs '*.py' ==> src/deep/y.rs src/x.rs
        sed -i s/x/y/ */*.ini *.none ==> conf/app.ini:Edit conf/b.ini:Edit
        fix() { local f=$1; shift; sed -i s/x/y/ "$f" "$@"; }; fix a b ==> a:Edit b:Edit
        function unused { rm a; }¶used()¶{ rm b; }¶used ==> b
        if x; then rm a; elif y; then rm b; else rm a.py; fi ==> a a.py b
        (case $1 in if|b) rm a;; (*) rm b;; esac) ==> a b
        for ((i=0; i<3; i++)); do rm a; done; until x; do rm b; done ==> a b
        x=$(case a in a) rm a;; esac) &&¶ rm \¶ b ==> a b
        git commit -m "$(cat <<'EOF'¶1) don't rm a¶EOF¶)" && rm b ==> b
        time -p rm a; time (rm b) ==> a b
        echo `rm a` $'\'' ==> a
        sudo -u x env -C conf A=1 timeout -s KILL 5 nice rm app.ini ==> conf/app.ini
        bash -euo pipefail -c 'cd conf; rm "$1"' _ app.ini; rm a ==> a conf/app.ini
        sh <<'E'¶rm a¶E¶eval "rm b" ==> a b
        cat > s.sh <<'E'¶#!/bin/bash¶sed -i s/x/y/ $1¶E¶chmod +x s.sh; ./s.sh a ==> a:Edit s.sh
        rm a¶echo 'open ==> a (the command could not be parsed)
        f() { f; }; rm a; f ==> a (the command is nested too deeply)
        "#,
    );
}

#[test]
fn searches_that_feed_a_writer() {
    targets(
        r#"
        find . -name '*.rs' -exec sed -i s/x/y/ {} + ==> src/deep/y.rs:Edit src/x.rs:Edit
        find src -maxdepth 1 -type f -exec sh -c 'rm "$0"' {} \; ==> src/x.rs
        find src \( -name '*.md' -o -iname 'X.*' \) -mtime +1 -delete ==> src/deep/z.md src/x.rs
        find src -path '*/deep' -prune -o -type f -print0 | xargs -0 rm ==> src/x.rs
        find src -type f ! -name '*.rs' -execdir cp {} copy \; ==> src/deep/copy
        find conf -type f | grep -v x | sort | xargs -I% cp % %.bak ==> conf/app.ini.bak conf/b.ini.bak
        grep -rl x --include='*.ini' . | xargs sed -i s/x/y/ ==> conf/app.ini:Edit conf/b.ini:Edit
        sed -i s/x/y/ $(rg -l x src/deep) ==> src/deep/y.rs:Edit src/deep/z.md:Edit
        git ls-files '*.md' | xargs -n1 rm ==> docs/build/page.md src/deep/z.md
        git grep -l x -- conf | xargs rm ==> conf/app.ini conf/b.ini
        F=$(find conf -name '*.ini' | head -1); rm "$F" ==> conf/app.ini conf/b.ini
        ls conf | while read -r f; do rm "conf/$f"; done ==> conf/app.ini conf/b.ini
        while IFS=: read f x; do rm $f; done <<E¶a:1¶b:2¶E ==> a b
        while IFS= read -r -d '' f; do rm "$f"; done < <(find conf -type f -print0) ==> conf/app.ini conf/b.ini
        echo a b | xargs rm; printf '%s\n' a.py | xargs rm ==> a a.py b
        fd -e md . src -x rm ==> src/deep/z.md
        "#,
    );
}

#[test]
fn reach() {
    let rows = r#"
        ls -l; cat a | grep x | wc -l; echo hi > b; sleep 1; true ==> Named
        git status && git diff && git add -A && git tag -a v1 -m "$(cat <<'E'¶x¶E¶)" ==> Named
        git stash list; git restore --staged a; git checkout -b x; git switch -c y; git reset HEAD~; git clean -n ==> Named
        sed -i s/x/y/ *.py; rm -r conf; find . -name x | xargs grep y ==> Named
        make ==> Unknown
        git commit -am x ==> Unknown
        echo $(make) ==> Unknown
        rm "$X" ==> Unknown
        ls > $(date).log ==> Unknown
        git diff --name-only | xargs rm ==> Unknown
        rm -rf node_modules ==> Unknown
        python3 -c 'print(1)' ==> Unknown
        source env.sh ==> Unknown
        if x=1; then F=a; else F=b; fi; rm $F ==> Unknown
        git switch main ==> Moves
        git checkout -b x origin/x ==> Moves
        git pull --rebase; make ==> Moves
        git stash pop ==> Moves
        git -C conf reset -q --hard ==> Discards
        git checkout . ==> Discards
        git checkout -f main ==> Discards
        git restore -SW a ==> Discards
        git stash -u -m list ==> Discards
        bash -c 'git clean -fd' ==> Discards
    "#;
    table(rows, |command| format!("{:?}", plan(command).reach));
}

#[test]
fn shown_files() {
    let rows = "
        cat a; head -n 5 b; tail -3 a.py | nl; cd conf && sed -n 1,9p app.ini ==> a b a.py conf/app.ini
        cat *.py; cat < a ==> a.py b.py a
        cat a > c; wc -l b; sed -i s/x/y/ a.py ==>
    ";
    table(rows, |command| plan(command).shown.iter().map(|path| short(path)).collect::<Vec<_>>().join(" "));
}

#[test]
fn steps_follow_places_in_the_text() {
    let rows = "
        sed -i s/x/y/ a b; sed -i s/x/y/ a.py ==> [0, 0, 1]
        for f in a b; do sed -i s/x/y/ $f; done ==> [0, 0]
        echo a b | xargs -I{} sh -c 'sed -i s/x/y/ {}' ==> [0, 0]
        sed -i.bak s/x/y/ a ==> [0, 1]
        sed -i s/x/y/ a; sed -i s/z/w/ a b ==> [0, 0]
    ";
    table(rows, |command| format!("{:?}", Vec::from_iter(plan(command).targets.iter().map(|target| target.step))));
}
