//! The targets found in inline scripts.

use super::targets;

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
        python3 -c "p: Path = Path('a'); p.write_text(p.read_text().replace('x', 'y'))" ==> a:Edit
        python3 -c "p = 'b'¶if new: p = 'a'¶open(p, 'a')¶try: q = 'b'¶open(q, 'a')" ==> a b
        python3 -c "open(file='a', mode='a')" ==> a
        python3 -c "df.to_csv('c.csv'); df.to_json(); wb.save('d.xlsx'); user.save(); nbformat.write(nb, 'e')" ==> c.csv d.xlsx e:Generate
        uv run --with x - <<'E'¶open('a', 'a')¶E ==> a
        cat > t.py <<'E'¶#!/usr/bin/env -S uv run¶open('a', 'a')¶E¶uv run t.py ==> a t.py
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
        tsx -e "const p: string = 'a'; fs.rmSync(p)" ==> a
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
