//! What shell commands are found to write, and what the hook then says.

use std::cell::Cell;
use std::path::Path;

use hookguard::model::plan::{Plan, Reach};
use hookguard::shell::{self, Entry};

use crate::world::{Ran, World};

const FILES: &str = "a b a.py b.py conf/app.ini conf/b.ini src/x.rs src/deep/y.rs src/deep/z.md .hidden .git/HEAD \
    node_modules/m/i.js target/debug/x.rs build/CMakeCache.txt docs/build/page.md";

/// A project that exists only as a list of names.
struct Names {
    root: &'static str,
    listed: Cell<usize>,
}

impl Names {
    fn under(&self, folder: &Path) -> Vec<Vec<String>> {
        let paths = FILES.split(' ').map(|name| Path::new(self.root).join(name));
        let parts = |path: &Path| path.iter().map(|part| part.to_string_lossy().into()).collect();
        paths.filter_map(|path| path.strip_prefix(folder).ok().map(parts)).collect()
    }
}

impl shell::World for Names {
    fn variable(&self, name: &str) -> Option<String> {
        matches!(name, "HOME" | "INHERITED").then(|| format!("/{}", name.to_lowercase()))
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.under(path).first().map(|rest| if rest.is_empty() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<(String, Entry)> {
        self.listed.set(self.listed.get() + 1);
        let kind = |rest: &[String]| if rest.len() == 1 { Entry::File } else { Entry::Folder };
        let mut entries: Vec<_> =
            self.under(folder).iter().filter_map(|rest| Some((rest.first()?.clone(), kind(rest)))).take(most).collect();
        entries.dedup();
        entries
    }
}

/// Every folder holds a hundred files and a hundred more folders.
struct Endless(Cell<usize>);

impl shell::World for Endless {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Some(if path.extension().is_some() { Entry::File } else { Entry::Folder })
    }

    fn list(&self, _: &Path, most: usize) -> Vec<(String, Entry)> {
        let pair = |n| [(format!("f{n}.txt"), Entry::File), (format!("d{n}"), Entry::Folder)];
        self.0.set(self.0.get() + most.min(200));
        (0..100).flat_map(pair).take(most).collect()
    }
}

fn plan_in(root: &'static str, command: &str) -> Plan {
    shell::plan(command, Path::new(root), &Names { root, listed: Cell::new(0) })
}

fn plan(command: &str) -> Plan {
    plan_in("/p", command)
}

fn short(path: &Path) -> String {
    path.strip_prefix("/p").unwrap_or(path).display().to_string()
}

/// Rows are `command ==> expected`, and `¶` stands for a newline.
#[track_caller]
fn table(rows: &str, outcome: impl Fn(&str) -> String) {
    let rows = rows.lines().map(str::trim).filter(|row| !row.is_empty()).map(|row| row.rsplit_once("==>").unwrap());
    let results = rows.map(|(command, wanted)| (command, wanted.trim(), outcome(&command.trim().replace('¶', "\n"))));
    let wrong: Vec<_> = results
        .filter(|(_, wanted, got)| wanted != got)
        .map(|(command, wanted, got)| format!("{command}\n    wanted {wanted}\n    got    {got}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Expects the targets in sorted order, each with its intent unless that is `Other`.
#[track_caller]
fn targets(rows: &str) {
    table(rows, |command| {
        let plan = plan(command);
        let label = |target: &hookguard::model::plan::Target| format!("{}:{:?}", short(&target.path), target.intent);
        let mut labels: Vec<_> = plan.targets.iter().map(|target| label(target).replace(":Other", "")).collect();
        labels.sort();
        labels.extend(plan.incomplete.map(|reason| format!("({reason})")));
        labels.join(" ")
    });
}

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
fn python() {
    targets(
        r#"
        python3 - <<'E' 2>&1 | tail¶p = 'a.py'¶s = open(p).read()¶open(p, 'w').write(s.replace('x', 'y'))¶E ==> a.py:Edit
        python -c "with open('a') as f: s = f.read()¶with open('a', mode='w') as f: f.write(re.sub('x', 'y', s))" ==> a:Edit
        uv run python -c "p = Path('conf') / 'app.ini'; p.write_text(p.read_text().replace('x', 'y'))" ==> conf/app.ini:Edit
        python3 -c "L = open('a').readlines(); open('a','w').writelines(l for l in L if 'x' not in l)" ==> a:Edit
        python3 -c "d = json.load(open('a')); d['x'] = 1; json.dump(d, open('a', 'w'))" ==> a:Edit
        python3 -c "d = json.load(open('a')); json.dump(d, open('a', 'w'), indent=2)" ==> a:Touch
        python3 -c "s = open('a').read(); open('a','w').write(s.replace('x','y')); run(); open('a','w').write(s)" ==> a:Touch
        python3 -c "open('b', 'w').write(open('a').read().replace('x', 'y'))" ==> b:Generate
        python3 -c "d = 'conf'; open(os.path.join(d, 'x' + '.ini'), 'a'); open(f'{d}/y', 'a'); open('%s/z' % d, 'a')" ==> conf/x.ini conf/y conf/z
        python3 -c "for p in ['a', 'b']:¶  Path(p).write_text('')" ==> a b
        python3 -c "for p, old in [('a', 'x'), ('b', 'y')]: os.remove(p)" ==> a b
        python3 -c "E = {¶'a': [1],¶'b': [2]}¶for p, v in E.items(): open(p, 'a')" ==> a b
        python3 -c "for p in Path('src').rglob('*.rs'): p.unlink()" ==> src/deep/y.rs src/x.rs
        python3 -c "for p in [f'conf/{n}' for n in os.listdir('conf')]: os.remove(p)" ==> conf/app.ini conf/b.ini
        python3 -c "for r, _, fs in os.walk('conf'):¶ for f in fs: os.remove(os.path.join(r, f))" ==> conf/app.ini conf/b.ini
        python3 -c "def sub(p: str, x):¶ s = open(p).read().replace(x, '')¶ open(p, 'w').write(s)¶sub('a', 'x')¶sub('b', 'y')" ==> a:Edit b:Edit
        F=b python3 -c "open(sys.argv[1], 'a'); open(os.environ['F'], 'a')" a ==> a b
        F=a; python3 <<E¶shutil.copy("$F", 'conf'); os.chdir('src'); os.rename('x.rs', 'w.rs')¶E ==> conf/a src/w.rs src/x.rs
        python3 -c "open('t', 'w').write(open('a').read().replace('x', 'y')); os.replace('t', 'a')" ==> a:Edit t
        python3 -c "s = open('a').read(); open('a', 'w').write(s.replace('\r\n', '\n'))" ==> a:Touch
        python3 -c "s = open('a').read()¶if 'x' not in s: s += 'x'¶open('a', 'w').write(s)" ==> a:Touch
        python3 -c "s = open('a').read()¶for t in [s.replace('x', 'y'), s]: open('a', 'w').write(t); subprocess.run(m)" ==> a:Touch
        python3 -c "open(pick('a.py', 'no.py'), 'w')" ==> a.py
        cat > /t.py <<'E'¶open('a', 'a')¶E¶python3 /t.py ==> /t.py a
        python3 -c "print(open('a.py').read().replace('x', 'y')); sys.stdout.write('b.py'); L.remove('a')" ==>
        python3 -c "s = '''open('a', 'w')''' # open('b', 'w')" ==>
        "#,
    );
}

#[test]
fn javascript_perl_and_ruby() {
    targets(
        r#"
        node -e "const p = 'a'; fs.writeFileSync(p, fs.readFileSync(p, 'utf8').replace(/'[/]/g, 'y'))" ==> a:Edit
        node <<'E'¶const d = 'conf'¶for (const n of ['x', 'y']) { require('fs').appendFileSync(`${d}/${n}`, '') }¶E ==> conf/x conf/y
        node -e "['a', 'b'].forEach((f, i) => { const p = path.join('src', f); fs.writeFileSync(p, make()) })" ==> src/a:Generate src/b:Generate
        node -e "const drop = (p) => { fs.unlinkSync(p) }; drop('a'); function go(q) { fs.rmSync(q) } go('b')" ==> a b
        bun -e "await Bun.write('a', (await Bun.file('a').text()).replaceAll('x', 'y'))" ==> a:Edit
        node -e "process.stdout.write(fs.readFileSync('a.py')); seen.delete('a') // fs.rmSync('b')" ==>
        perl -e 'my $p = "a"; open(my $f, "<", $p); $s = <$f>; $s =~ s/x/y/; open $f, ">", $p or die' ==> a:Edit
        perl -e 'for my $n (qw(x y)) { open F, ">>conf/$n" } unlink "a" . ".py"' ==> a.py conf/x conf/y
        ruby -e 'p = File.join("conf", "app.ini"); File.write(p, File.read(p).gsub("x", "y"))' ==> conf/app.ini:Edit
        ruby -e 'Dir.glob("*.py").each do |f| File.open("./#{f}.x", "a") end' ==> a.py.x b.py.x
        ruby -e 'puts File.read("a"); $stdout.write("b")'; perl -e 'open F, "a"; print <F>' ==>
        "#,
    );
}

#[test]
fn reach() {
    let rows = r#"
        ls -l; cat a | grep x | wc -l; echo hi > b; sleep 1; true ==> Named
        git status && git diff && git add -A && git commit -m "$(cat <<'E'¶x¶E¶)" ==> Named
        git stash list; git restore --staged a; git checkout -b x; git switch -c y; git reset HEAD~; git clean -n ==> Named
        sed -i s/x/y/ *.py; rm -r conf; find . -name x | xargs grep y ==> Named
        make ==> Unknown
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

#[test]
fn a_project_may_live_under_a_skipped_name() {
    assert_eq!(plan_in("/target/dist", "rm -r conf node_modules; rm ../dist/*.py").targets.len(), 4);
}

#[test]
fn reading_lists_no_folder() {
    let world = Names { root: "/p", listed: Cell::new(0) };
    let plan = shell::plan("ls src/*; find . -name '*.rs' | xargs wc -l; grep -rl x . > out", Path::new("/p"), &world);
    assert_eq!((plan.targets.len(), plan.incomplete, world.listed.get()), (1, None, 0));
}

#[test]
fn a_huge_tree_is_cut_short() {
    for command in ["rm -rf .", "sed -i s/x/y/ **/*.txt", "rm */*/*/*/x.y", "find . -name '*.txt' -exec rm {} \\;"] {
        let world = Endless(Cell::new(0));
        let plan = shell::plan(command, Path::new("/p"), &world);
        assert_eq!(
            (plan.incomplete, plan.reach),
            (Some("the command reaches too many files"), Reach::Unknown),
            "{command}"
        );
        assert!(plan.targets.len() <= 2_000 && world.0.get() <= 40_000, "{command}");
    }
}

#[test]
fn long_ordinary_commands_are_followed() {
    let body = "if (a(\"b\") { it's $(( [x] \n".repeat(10_000);
    let many = "echo \"(a)\" >> a && true\n".repeat(2_000);
    for command in [format!("cat > a <<'E'\n{body}E"), format!("echo '{}' > a", "(".repeat(200_000)), many] {
        let plan = plan(&command);
        assert_eq!((plan.targets.len(), plan.incomplete), (1, None));
    }
}

#[test]
fn hostile_text_ends_with_a_reason_and_keeps_earlier_targets() {
    let openers = ["(", "( ", "$(", "\"$(", "${a:-", "{ ", "<(", "a=(", "if ", "case a in a) ", "$((", "a ", "`$("];
    let mut texts: Vec<_> = openers.iter().map(|opener| opener.repeat(100_000)).collect();
    texts.extend(["(".repeat(30), "x".repeat(2 << 20), format!("x=ab; {}", "x=$x$x; ".repeat(64))]);
    texts.extend([format!("touch {}", "{a,b}".repeat(40)), "f() { f | f; }; f".into()]);
    texts.push("for a in {1..999}; do for b in {1..999}; do :; done; done".into());
    for text in texts {
        let plan = plan(&format!("rm a\n{text}"));
        assert!(plan.incomplete.is_some() && plan.targets[0].path == Path::new("/p/a"), "{:.40}", text);
    }
    for text in ["cat <<E$[\t\t", "echo ~99999999999999999999999", "echo 99999999999>&2", "a[((((((((((((((((((((((((("]
    {
        assert_eq!(plan(&format!("rm a\n{text}")).targets.len(), 1, "{text}");
    }
}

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
